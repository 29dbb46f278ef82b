#include "harness/commands/fix_trials.h"

#include <algorithm>

#include "core/base/lists.h"
#include "platform/changed_host.h"

namespace gpuvet {
namespace {

void apply(const PathChange& change, ChangedHost& host, Record& record) {
  const bool windows = host.os() == Os::windows;
  const std::string variable = windows ? "PATH" : "LD_LIBRARY_PATH";
  text::Strings folders = host.folders_in(variable);
  switch (change.kind) {
    case PathChange::Kind::drop_folder:
      std::erase_if(folders,
                    [&](const auto& folder) { return host.same_file(folder, change.path); });
      break;
    case PathChange::Kind::add_folder:
      folders.insert(folders.begin(), change.path);
      break;
    case PathChange::Kind::add_dll_folder:
      if (record.python) record.python->dll_folders.push_back(change.path);
      return;
    case PathChange::Kind::preload:
      host.set("LD_PRELOAD", change.path);
      return;
    case PathChange::Kind::remove_file:
      host.hide(change.path);
      return;
  }
  host.set(variable, text::join(folders, windows ? ";" : ":"));
}

bool has_finding(const Findings& findings, const Finding& wanted) {
  return std::ranges::any_of(findings, [&](const Finding& finding) {
    return finding.id == wanted.id && finding.summary == wanted.summary;
  });
}

// Then its findings are the model's already.
bool was_only_read(const Record& record) {
  return record.machine->driver.cuda.answer.worker.outcome == Outcome::skipped &&
         record.measurements.empty() &&
         std::ranges::all_of(record.frameworks,
                             [](const Framework& one) { return one.run.steps.empty(); });
}

}  // namespace

void try_path_changes(const Host& host, Record& record, const StaticJudge& judge) {
  std::optional<Findings> before;
  if (was_only_read(record)) before = record.findings;
  for (Finding& finding : record.findings) {
    if (finding.changes.empty()) continue;
    // A Windows Python that is read on Linux has no PATH to change.
    if (record.python && record.python->os != host.os() &&
        find_by(finding.changes, &PathChange::kind, PathChange::Kind::add_folder) != nullptr) {
      continue;
    }
    if (!before) before = judge(host, record);
    if (!has_finding(*before, finding)) continue;  // Only a run shows it, so the model cannot tell.
    ChangedHost changed(host);
    Record trial = record;
    for (const PathChange& change : finding.changes) apply(change, changed, trial);
    const Findings after = judge(changed, std::move(trial));
    const auto next = std::ranges::find_if(after, [&](const Finding& other) {
      return other.severity == Severity::error && !has_finding(*before, other);
    });
    if (has_finding(after, finding)) {
      finding.evidence.push_back("tried: in the model, this does not help: " + finding.fix);
      finding.fix =
          "reinstall the package whose file is named above, in a new environment if need be";
      finding.changes.clear();
    } else if (next != after.end()) {
      finding.evidence.push_back("tried: in the model, the fix clears this, and then " +
                                 next->summary);
    } else {
      finding.evidence.emplace_back("tried: in the model, the fix clears this");
    }
  }
}

}  // namespace gpuvet
