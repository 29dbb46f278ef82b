#include "diagnosis/rules/leftovers.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "diagnosis/rules/context.h"

namespace gpuvet {
namespace {

bool spares_no_record(const PythonEnvironment& python, const std::vector<Package>& releases) {
  return !releases.empty() && std::ranges::none_of(python.packages, [&](const Package& package) {
    return package.name == releases[0].name && package.location == releases[0].location &&
           find_by(releases, &Package::version, package.version) == nullptr;
  });
}

// Deleting the wrong record would leave files that pip knows nothing of.
Finding records_alike(const RuleContext& context, const Leftovers& left,
                      const Framework& framework) {
  Finding finding{.id = "upgrade-leftovers", .severity = Severity::warning};
  text::Strings versions;
  for (const Package& release : left.releases) {
    versions.push_back(release.version);
    finding.evidence.push_back("found: " + release.metadata);
  }
  for (const auto& folder : left.folders) finding.evidence.push_back("found: " + folder);
  finding.evidence.emplace_back("effect: pip may show, and uninstall, the wrong release");
  finding.summary =
      fmt::format("{} is registered as {}, and its files say only {}", framework.package,
                  text::join_with_and(versions), framework.version);
  if (!left.folders.empty()) {
    finding.fix =
        fmt::format("close every Python, and delete {}\n", text::join_with_and(left.folders));
  }
  finding.fix += "uninstall it until none is left, then install the release that you want:\n" +
                 context.commands().uninstall(framework.package);
  return finding;
}

}  // namespace

void judge_leftovers(const RuleContext& context, const Leftovers& left, const Framework& framework,
                     Findings& findings) {
  if (spares_no_record(*context.python, left.releases)) {
    findings.push_back(records_alike(context, left, framework));
    return;
  }
  Finding finding{.id = "upgrade-leftovers",
                  .severity = Severity::note,
                  .summary = fmt::format("pip left an earlier {} behind, which only takes up space",
                                         framework.name)};
  text::Strings paths;
  const bool stops_import = !left.libraries.empty() && !framework.run.imported();
  for (const auto& library : stops_import ? left.libraries : text::Strings{}) {
    finding.evidence.push_back(fmt::format("found: {}, which {} {} did not install", library,
                                           framework.package, framework.version));
    finding.changes.push_back({PathChange::Kind::remove_file, library});
    paths.push_back(library);
  }
  for (const Package& release : left.releases) {
    finding.severity = Severity::warning;
    finding.summary = fmt::format("{} {} is still registered, although the files are those of {}",
                                  release.name, release.version, framework.version);
    finding.evidence.push_back("found: " + release.metadata);
    paths.push_back(release.metadata);
  }
  if (!left.releases.empty())
    finding.evidence.emplace_back("effect: pip may show, and uninstall, the wrong release");
  for (const auto& folder : left.folders) {
    finding.evidence.push_back("found: " + folder);
    paths.push_back(folder);
  }
  if (paths.empty()) return;
  finding.fix = "close every Python, then delete " + text::join_with_and(paths);
  if (stops_import) {
    finding.severity = Severity::warning;
    finding.summary = fmt::format("{} loads {}, which is left over from another release",
                                  framework.name, path::filename(left.libraries.front()));
    if (replace_errors(findings, framework.name, finding)) return;
  }
  findings.push_back(std::move(finding));
}

}  // namespace gpuvet
