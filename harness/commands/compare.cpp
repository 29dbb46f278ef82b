#include "diagnosis/compare/compare.h"

#include <algorithm>
#include <atomic>
#include <future>

#include "catalog/language.h"
#include "diagnosis/compare/pairing.h"
#include "harness/cli/file_names.h"
#include "harness/cli/identity.h"
#include "harness/cli/progress.h"
#include "harness/cli/record_files.h"
#include "harness/commands/commands.h"
#include "harness/commands/error_wording.h"
#include "harness/commands/survey.h"
#include "platform/hardware/cpu.h"
#include "probes/machine/windows_machine.h"

namespace gpuvet {
namespace {

// Neither is set for a file that is passed over.
struct LoadedRun {
  std::optional<compare::Run> run;
  std::string error;
};

LoadedRun load_run(const Host& host, const RecordFile& file, const reports::Identity& identity,
                   ErrorWording& wording) {
  auto record = load_record(host, file.path);
  if (!record) return {.error = record.error().message};
  if (record->compared) {
    // A folder of records often holds the last comparison of them too.
    if (!file.named) return {};
    return {.error = tr("compare-error.is-comparison", {{"file", file.path}})};
  }
  const std::string host_name = record->machine ? text::lower(record->machine->host_name) : "";
  // Otherwise a home folder in one record and ~ in the other would show as a change.
  if (!record->redacted) *record = reports::redacted(std::move(*record), identity);
  compare::Run run = compare::run_of(*record, file.path == "-" ? "stdin" : file.path);
  run.host = host_name;
  wording.word_in_both(run, *record);
  return {std::move(run)};
}

constexpr std::size_t most_errors = 5;

// Parsing and redacting are nearly all of the cost, so the cores share the files.
std::vector<LoadedRun> load_runs(const Host& host, const std::vector<RecordFile>& files,
                                 bool stops_at_errors) {
  constexpr int most_threads = 8;
  const Progress progress(tr("comparison.reading"));
  const auto identity = local_identity(host);
  std::vector<LoadedRun> loaded(files.size());
  ErrorWording wording;
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> failures = 0;
  const auto work = [&] {
    for (std::size_t i = 0; failures < most_errors && (i = next++) < files.size();) {
      loaded[i] = load_run(host, files[i], identity, wording);
      if (stops_at_errors && !loaded[i].error.empty()) ++failures;
    }
  };
  std::vector<std::future<void>> helpers(std::clamp(detect_cpu().usable_cores, 1, most_threads) -
                                         1);
  for (auto& helper : helpers) helper = std::async(work);
  work();
  for (auto& helper : helpers) helper.get();
  return loaded;
}

struct Inputs {
  std::vector<compare::Run> runs;
  int first_after = 0;  // Where the runs of the second argument begin.
  std::vector<UncomparedRow> unread;
};

// One stray or damaged file must not hide how the rest of a fleet fared, so there it is only
// listed.
Result<Inputs> read_inputs(const Host& host, const std::vector<RecordFile>& files, bool is_fleet) {
  auto loaded = load_runs(host, files, !is_fleet);
  Inputs inputs;
  text::Strings errors;
  for (std::size_t i = 0; i < files.size(); ++i) {
    auto& [run, error] = loaded[i];
    if (run) inputs.runs.push_back(std::move(*run));
    if (run && files[i].argument == 0) ++inputs.first_after;
    if (error.empty()) continue;
    inputs.unread.push_back({.reason = error});
    if (errors.size() < most_errors) errors.push_back(error);
  }
  const bool has_both = inputs.first_after > 0 && inputs.first_after < std::ssize(inputs.runs);
  if (!errors.empty() && !(is_fleet && has_both)) return Error{text::join(errors, "\n")};
  return inputs;
}

// A shell makes one list of `before/*.json after/*.json`. If the runs are a fleet in two folders,
// this puts the older folder first and returns the number of its runs.
std::optional<int> split_by_folder(const Host& host, std::vector<compare::Run>& runs) {
  const auto folder_of = [&](const compare::Run& run) {
    return run.file.substr(0, run.file.find_last_of(separators_of(host)) + 1);
  };
  const auto next_folder = [&](auto from) {
    return std::find_if(from, runs.end(),
                        [&](const auto& run) { return folder_of(run) != folder_of(*from); });
  };
  const auto second = next_folder(runs.begin());
  if (second == runs.end() || next_folder(second) != runs.end()) return std::nullopt;
  const auto count = static_cast<int>(second - runs.begin());
  const auto machines = compare::pair_machines(runs, count);
  if (std::ranges::count(machines, PairedBy::id, &compare::Pairing::by) < 2) return std::nullopt;
  if (runs.front().created <= second->created) return count;
  std::ranges::rotate(runs, second);
  return static_cast<int>(runs.size()) - count;
}

Status check_outputs(const Host& host, const std::vector<compare::Run>& runs,
                     const text::Strings& outputs) {
  for (const std::string& output : outputs) {
    const auto is_it = [&](const compare::Run& run) { return host.same_file(run.file, output); };
    if (host.is_file(output) && std::ranges::any_of(runs, is_it))
      return Error{tr("compare-error.overwrites", {{"file", output}})};
  }
  return Done{};
}

}  // namespace

Result<Record> run_compare(const Host& host, const Options& options) {
  const text::Strings& arguments = options.compare.files;
  const auto threshold = compare::parse_threshold(options.compare.threshold.value_or("5%"));
  if (!threshold) return threshold.error();
  const auto files = record_files(host, arguments);
  if (!files) return files.error();
  const bool is_fleet = arguments.size() == 2 && std::ranges::none_of(*files, &RecordFile::named);
  auto inputs = read_inputs(host, *files, is_fleet);
  if (!inputs) return inputs.error();
  auto& [runs, first_after, unread] = *inputs;
  if (const Status free = check_outputs(host, runs, options.output.files); !free)
    return free.error();
  if (is_fleet && (first_after == 0 || first_after == std::ssize(runs))) {
    return Error{
        tr("compare-error.no-record", {{"argument", arguments[first_after == 0 ? 0 : 1]}})};
  }
  if (runs.size() < 2) return Error{tr("compare-error.too-few")};
  const Shell shell = users_shell(host);
  for (compare::Run& run : runs) run.shell = shell;
  // By name, "after" would come before "before".
  if (runs.size() == 2 && arguments.size() == 1)
    std::ranges::stable_sort(runs, {}, &compare::Run::created);
  Record record = blank_record("compare");
  if (const auto split = is_fleet ? first_after : split_by_folder(host, runs)) {
    compare::compare_sides(std::move(runs), *split, *threshold, record);
  } else {
    compare::compare_runs(std::move(runs), *threshold, record);
  }
  auto& uncompared = record.compared->uncompared;
  uncompared.insert(uncompared.begin(), unread.begin(), unread.end());
  return record;
}

}  // namespace gpuvet
