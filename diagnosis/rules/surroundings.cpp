#include "diagnosis/rules/surroundings.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/shell.h"
#include "diagnosis/rules/leftovers.h"

namespace gpuvet {
namespace {

std::string second_copy_fix(const RuleContext& context, const Shadowing& shadowing,
                            const Framework& winner) {
  const std::string folder = path::parent(winner.location);
  if (shadowing.origin == "PYTHONPATH") return fmt::format("take {} out of PYTHONPATH", folder);
  if (shadowing.origin != "user site")
    return fmt::format("take {} out of {}", folder, shadowing.origin);
  std::string ignore = "set PYTHONNOUSERSITE=1, so that Python ignores the user site";
  if (winner.package.empty()) return ignore;
  return ignore + "; or remove that copy:\n" + context.commands().uninstall(winner.package);
}

void judge_shadowing(const RuleContext& context, const Shadowing& shadowing,
                     const Framework& winner, Findings& findings) {
  const Framework& hidden = shadowing.hidden;
  const auto described = [](const Framework& one) {
    return fmt::format("{}{} in {}", one.version.empty() ? "a copy" : one.version,
                       one.build == Build::cpu ? ", a CPU build," : "", one.location);
  };
  Finding finding{
      .id = "second-copy-wins",
      .severity = Severity::warning,
      .summary = fmt::format("`import {}` gets a copy from {}, and not the environment's own",
                             winner.module,
                             shadowing.origin == "user site" ? "the user site" : shadowing.origin),
      .evidence = {"found: " + described(winner), "not used: " + described(hidden)},
      .fix = second_copy_fix(context, shadowing, winner)};
  const bool would_serve =
      hidden.on_import.problems.empty() && (!context.gpu_expected || hidden.build != Build::cpu);
  if (would_serve)
    finding.evidence.emplace_back("tried: in the model, the environment's copy loads");
  const bool is_at_fault =
      winner.build != Build::cuda || !winner.on_import.problems.empty() || import_failed(winner);
  if (would_serve && is_at_fault && replace_errors(findings, winner.name, finding)) return;
  // Two copies of one release behave alike.
  if (winner.version == hidden.version && winner.build == hidden.build)
    finding.severity = Severity::note;
  findings.push_back(std::move(finding));
}

Finding judge_twins(const RuleContext& context, const Twins& twins) {
  const Package& first = twins.packages[0];
  const Package& second = twins.packages[1];
  const auto named = [](const Package& package) {
    return fmt::format("{} {}{}", package.name, package.version,
                       package.installer == "conda" ? " (conda)" : "");
  };
  const InstallCommands commands = context.commands();
  Finding finding{
      .id = "twin-packages",
      .severity = Severity::warning,
      .summary = fmt::format(
          "{} and {} write the same files, so the later install has overwritten the other",
          named(first), named(second)),
      .evidence = {"both list: " + twins.file}};
  // conda's is the one that the rest of the environment was solved for; else keep the GPU build,
  // or the one for the newer CUDA.
  const bool keep_second = second.installer == "conda" || second.name.ends_with("-gpu") ||
                           (!first.name.ends_with("-gpu") && second.name >= first.name);
  const Package& kept = keep_second ? second : first;
  finding.fix = fmt::format("to keep {}, remove the other and then restore it:\n{}\n{}",
                            named(kept), commands.uninstall((keep_second ? first : second).name),
                            commands.reinstall(kept));
  return finding;
}

void judge_gutted(const RuleContext& context, const GuttedPackage& gutted,
                  const Framework* asked_for, Findings& findings) {
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.id == "package-not-installed" && asked_for != nullptr &&
           has(finding.stops, asked_for->name);
  });
  const std::string& package = gutted.example.package;
  if (gutted.example.path.empty()) {
    findings.push_back({.id = "framework-not-located",
                        .severity = Severity::warning,
                        .summary = fmt::format(
                            "{} is installed, but its files are not on the search path", package),
                        .evidence = {"likely: an import hook supplies it"},
                        .fix = shell::command(context.machine.shell,
                                              {"gpuvet", "--python", context.python->interpreter,
                                               "--import", gutted.module})});
    return;
  }
  findings.push_back(
      {.id = "package-files-missing",
       .summary = fmt::format("{} is installed, but its module {} is gone", package, gutted.module),
       .evidence = {fmt::format("missing: {}, which {} installed", gutted.example.path,
                                context.package_and_version(package)),
                    "likely: a twin package that wrote the same files was uninstalled, or an "
                    "install was interrupted"},
       .fix = context.commands().reinstall(package)});
}

std::string with_modules(const OtherPython& other) {
  return other.interpreter +
         (other.modules.empty() ? "" : ", which has " + text::join_with_and(other.modules));
}

Findings judge_pip(const RuleContext& context, const std::vector<OtherPython>& others) {
  const OtherPython* other = find_by(others, &OtherPython::role, OtherPython::Role::pip);
  if (other == nullptr || other->is_checked_one) return {};
  return {{.id = "pip-of-other-python",
           .severity = other->modules.empty() ? Severity::note : Severity::warning,
           .summary = "`pip` installs into another Python than `python` runs",
           .evidence = {"python: " + context.python->interpreter,
                        fmt::format("pip: {}, for {}", other->name, with_modules(*other))},
           .fix = "install with " + context.commands().install({"PACKAGE"})}};
}

Findings judge_jupyter(const RuleContext& context, const Record& record) {
  Finding finding{
      .id = "jupyter-uses-other-python",
      .severity = Severity::note,
      .summary = "no Jupyter kernel uses this environment, so a notebook sees other packages",
      .fix = fmt::format(
          "if you use notebooks, add a kernel and choose it:\n{}\n{}",
          context.commands().install({"ipykernel"}),
          shell::command(context.machine.shell,
                         {context.python->interpreter, "-m", "ipykernel", "install", "--user",
                          "--name", path::filename(context.python->prefix)}))};
  for (const OtherPython& other : record.surroundings.other_pythons) {
    if (other.role != OtherPython::Role::kernel) continue;
    if (other.is_checked_one) return {};
    finding.evidence.push_back(fmt::format("kernel: {} runs {}{}", other.name, with_modules(other),
                                           other.exists ? "" : ", which is gone"));
  }
  return finding.evidence.empty() || record.frameworks.empty() ? Findings{} : Findings{finding};
}

Findings judge_inactive(const RuleContext& context, const std::vector<OtherPython>& others) {
  constexpr std::size_t shown = 5;
  Finding finding{.id = "framework-in-other-python",
                  .severity = Severity::note,
                  .summary = "this Python has no GPU framework, and another on this machine has"};
  for (const OtherPython& other : others) {
    if (other.role != OtherPython::Role::installed || finding.evidence.size() == shown) continue;
    finding.evidence.push_back("found: " + with_modules(other));
    if (!finding.fix.empty()) continue;
    finding.fix = "activate that environment, or check it with " +
                  shell::command(context.machine.shell, {"gpuvet", "--python", other.interpreter});
  }
  return finding.evidence.empty() ? Findings{} : Findings{finding};
}

}  // namespace

void judge_surroundings(const RuleContext& context, const Record& record, Findings& findings) {
  const Surroundings& surroundings = record.surroundings;
  for (const GuttedPackage& gutted : surroundings.gutted) {
    const Framework* tried = find_by(record.frameworks, &Framework::module, gutted.module);
    if (tried == nullptr || !tried->run.imported() || !gutted.example.path.empty())
      judge_gutted(context, gutted, tried, findings);
  }
  for (const Shadowing& shadowing : surroundings.shadowings) {
    judge_shadowing(context, shadowing,
                    *find_by(record.frameworks, &Framework::module, shadowing.module), findings);
  }
  for (const Twins& twins : surroundings.twins) {
    Finding finding = judge_twins(context, twins);
    // A CPU twin that was installed last leaves a CPU build under the GPU package's name.
    const auto overwritten = std::ranges::find_if(record.frameworks, [&](const Framework& one) {
      return !one.location.empty() && one.build == Build::cpu &&
             find_by(twins.packages, &Package::name, one.package) != nullptr;
    });
    if (overwritten == record.frameworks.end() ||
        !replace_errors(findings, overwritten->name, finding)) {
      findings.push_back(std::move(finding));
    }
  }
  for (const Leftovers& left : surroundings.leftovers) {
    judge_leftovers(context, left, *find_by(record.frameworks, &Framework::module, left.module),
                    findings);
  }
  for (const auto& namesake : surroundings.in_working_folder) {
    findings.push_back(
        {.id = "shadowed-by-working-folder",
         .severity = Severity::warning,
         .summary = fmt::format(
             "a script or notebook in this folder imports {} in place of the installed package",
             path::filename(namesake)),
         .evidence = {"found: " + namesake},
         .fix = "rename it, or run Python from another folder"});
  }
  append(findings, judge_pip(context, surroundings.other_pythons));
  append(findings, judge_jupyter(context, record));
  append(findings, judge_inactive(context, surroundings.other_pythons));
}

}  // namespace gpuvet
