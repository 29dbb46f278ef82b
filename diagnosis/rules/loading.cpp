#include "diagnosis/rules/loading.h"

#include <fmt/core.h>

#include <algorithm>

#include "catalog/tables/nvidia_libraries.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/shell.h"
#include "diagnosis/rules/fix.h"
#include "diagnosis/rules/windows_loading.h"
#include "platform/compiler.h"
#include "probes/loader/not_searched.h"

namespace gpuvet {
namespace {

std::string asker_of(const LoadProblem& problem) {
  return problem.chain.empty() ? "" : path::filename(problem.chain.back());
}

text::Strings chain_evidence(const LoadProblem& problem) {
  if (problem.chain.empty()) return {};
  text::Strings names{problem.chain.front()};
  for (std::size_t i = 1; i < problem.chain.size(); ++i) {
    names.push_back(path::filename(problem.chain[i]));
  }
  if (!problem.library.empty()) names.push_back(problem.library);
  return {"chain: " + text::join(names, " -> ")};
}

void add_other_copies(const LoadProblem& problem, Finding& finding) {
  for (const OtherCopy& copy : problem.other_copies) {
    finding.evidence.push_back(fmt::format("not used: {} ({})", copy.path, copy.reason));
  }
}

std::string found_line(const RuleContext& context, const LoadProblem& problem) {
  std::string line = "found: " + problem.path;
  if (!problem.package.empty()) line += ", from " + context.package_and_version(problem.package);
  if (!problem.found_by.empty() && problem.found_by != "path") line += ", by " + problem.found_by;
  return line;
}

// Where a wrong copy hides a good one, the cure is to take the wrong one out of the way.
std::optional<Fix> unshadowing_fix(const LoadProblem& problem) {
  if (problem.other_copies.empty() || problem.path.empty()) return std::nullopt;
  if (problem.found_by == "LD_PRELOAD") return without_preload(problem.path);
  if (problem.found_by != "LD_LIBRARY_PATH") return std::nullopt;
  Fix fix = without_search_folder(path::parent(problem.path));
  fix.text += fmt::format(", so that {} is used", problem.other_copies.front().path);
  return fix;
}

Fix replace_file_fix(const RuleContext& context, const LoadProblem& problem) {
  if (!problem.package.empty()) return context.commands().reinstall(problem.package);
  return unshadowing_fix(problem).value_or("reinstall whatever provided " + problem.path);
}

Fix not_found_fix(const RuleContext& context, const LoadProblem& problem) {
  if (problem.deleted) return context.commands().reinstall(problem.package);
  if (!problem.requirement.empty()) {
    const bool is_wheel = problem.requirement.starts_with("nvidia");
    return context.commands().install({problem.requirement}, is_wheel ? "" : "conda");
  }
  const auto* copy = find_by(problem.other_copies, &OtherCopy::reason, not_searched::other_folder);
  if (copy != nullptr && context.os() == Os::linux_gnu) {
    const std::string folder = path::parent(copy->path);
    return {fmt::format("export LD_LIBRARY_PATH={}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}",
                        shell::quote(Shell::posix, folder)),
            {{PathChange::Kind::add_folder, folder}}};
  }
  if (!problem.provider_hint.empty()) return "install " + problem.provider_hint;
  if (const auto& driver = context.machine.driver.cuda.path;
      driver && problem.library == "libcuda.so") {
    return "link that name to the driver, in a folder on LD_LIBRARY_PATH:\n" +
           shell::command(Shell::posix, {"ln", "-s", *driver, "libcuda.so"});
  }
  if (is_driver_library(problem.library)) return "install the NVIDIA driver";
  if (const auto product = nvidia_product_of(problem.library)) {
    return fmt::format("install {} so that {} is on the library search path", product->name,
                       problem.library);
  }
  if (problem.chain.empty()) return "reinstall the package that should have " + problem.library;
  return fmt::format("install what provides {}, or reinstall the package that has {}",
                     problem.library, asker_of(problem));
}

Finding not_found(const RuleContext& context, const LoadProblem& problem) {
  Finding finding{.id = "library-not-found",
                  .summary = problem.library + " cannot be found",
                  .evidence = chain_evidence(problem)};
  not_found_fix(context, problem).put_in(finding);
  if (problem.deleted) {
    finding.summary =
        fmt::format("{} is missing from the package {}", problem.library, problem.package);
    finding.evidence.push_back(fmt::format("missing: {}, which {} installed", problem.path,
                                           context.package_and_version(problem.package)));
  } else if (!problem.requirement.empty()) {
    finding.summary += fmt::format(": its package, {}, is not installed", problem.requirement);
  } else if (!problem.chain.empty()) {
    finding.summary =
        fmt::format("{} needs {}, which cannot be found", asker_of(problem), problem.library);
  }
  add_other_copies(problem, finding);
  return finding;
}

Finding unusable_file(const RuleContext& context, const LoadProblem& problem) {
  Finding finding{.evidence = chain_evidence(problem)};
  replace_file_fix(context, problem).put_in(finding);
  const std::string of_package =
      problem.package.empty() ? "" : " of the package " + problem.package;
  if (problem.fault == LoadFault::damaged) {
    finding.id = "library-damaged";
    finding.summary =
        fmt::format("{}{} is damaged: {}", problem.library, of_package, problem.detail);
  } else {
    finding.id = "library-wrong-machine";
    finding.summary =
        fmt::format("{}{} is not for x86-64: {}", problem.library, of_package, problem.detail);
  }
  finding.evidence.push_back(found_line(context, problem));
  add_other_copies(problem, finding);
  return finding;
}

Fix too_old_fix(const RuleContext& context, const LoadProblem& problem) {
  if (auto fix = unshadowing_fix(problem)) return *fix;
  const std::string stem = library_stem(problem.library);
  if (has(text::Strings{"c", "m", "pthread", "dl", "ld-linux-x86-64"}, stem)) {
    return fmt::format("install a build of {} for an older glibc, or use a newer system",
                       asker_of(problem));
  }
  // Preloading one part of an NVIDIA library would only mix two releases.
  if (!problem.other_copies.empty() && context.os() == Os::linux_gnu &&
      !nvidia_product_of(problem.library)) {
    const std::string& good = problem.other_copies.front().path;
    return {"start Python with LD_PRELOAD=" + shell::quote(Shell::posix, good),
            {{PathChange::Kind::preload, good}}};
  }
  if (stem == "stdc++") {
    if (context.python == nullptr || context.python->conda_program.empty()) {
      return fmt::format("install a newer libstdc++, or a build of {} for an older system",
                         asker_of(problem));
    }
    return "install a newer libstdc++:\n" +
           context.commands().install({"libstdcxx-ng>=14"}, "conda");
  }
  const std::string provider = problem.package.empty() ? problem.library : problem.package;
  return fmt::format("install the version of {} that {} was built for",
                     provider.empty() || problem.library.empty() ? "its dependencies" : provider,
                     asker_of(problem));
}

Finding missing_version(const RuleContext& context, const LoadProblem& problem) {
  Finding finding{
      .id = "symbol-version-not-found",
      .summary = fmt::format("{} is too old for {}", problem.library, asker_of(problem)),
      .evidence = chain_evidence(problem)};
  too_old_fix(context, problem).put_in(finding);
  finding.evidence.push_back(found_line(context, problem));
  finding.evidence.push_back("needed: " + text::join(problem.symbols, ", "));
  add_other_copies(problem, finding);
  return finding;
}

Finding missing_symbol(const RuleContext& context, const LoadProblem& problem) {
  constexpr std::size_t shown = 3;
  Finding finding{.id = "symbol-not-found", .evidence = chain_evidence(problem)};
  too_old_fix(context, problem).put_in(finding);
  if (problem.library.empty()) {
    finding.summary = asker_of(problem) + " needs symbols that none of its libraries has";
  } else {
    finding.summary = fmt::format("this copy of {} lacks symbols that {} needs", problem.library,
                                  asker_of(problem));
    finding.evidence.push_back(found_line(context, problem));
  }
  for (std::size_t i = 0; i < std::min(shown, problem.symbols.size()); ++i) {
    finding.evidence.push_back("needed: " + demangled(problem.symbols[i]));
  }
  add_other_copies(problem, finding);
  return finding;
}

// PyTorch's builds before 2.3 or so count on symbols that MKL 2024.1 no longer carries.
Finding mkl_too_new(const RuleContext& context, const LoadProblem& problem) {
  Finding finding = missing_symbol(context, problem);
  finding.id = "mkl-too-new";
  finding.summary =
      fmt::format("{} is too new for {}", context.package_and_version("mkl"), asker_of(problem));
  Fix(context.commands().install({"mkl<2024.1"},
                                 context.python->conda_program.empty() ? "" : "conda"))
      .put_in(finding);
  return finding;
}

Finding executable_stack(const LoadProblem& problem) {
  Finding finding{
      .id = "executable-stack",
      .summary = fmt::format("{} asks for an executable stack, which glibc {} refuses",
                             problem.library, problem.detail),
      .evidence = chain_evidence(problem),
      .fix = "install a newer build of its package, or clear the flag (patchelf 0.18 or later):\n" +
             shell::command(Shell::posix, {"patchelf", "--clear-execstack", problem.path})};
  finding.evidence.push_back("found: " + problem.path);
  return finding;
}

// "_C.cpython-310-x86_64-linux-gnu.so" and "_C.cp310-win_amd64.pyd" are for Python 3.10.
std::optional<Finding> built_for_other_python(const RuleContext& context,
                                              const LoadProblem& problem) {
  if (!problem.chain.empty() || problem.other_copies.empty() || context.python == nullptr)
    return std::nullopt;
  const std::string& file = problem.other_copies.front().path;
  const auto parts = text::split(path::filename(file), ".");
  if (parts.size() != 3 || !parts[1].starts_with("cp") || !text::contains(parts[1], "3"))
    return std::nullopt;
  const auto minor = Version::parse(parts[1].substr(parts[1].find('3') + 1));
  const std::string running = context.python->version.major_minor().str();
  const bool same_release = !minor || minor->major() == context.python->version.minor();
  return Finding{
      .id = "built-for-other-python",
      .summary = same_release ? fmt::format("{} was built for another kind of machine or Python",
                                            path::filename(file))
                              : fmt::format("{} was built for Python 3.{}, and this is Python {}",
                                            path::filename(file), minor->major(), running),
      .evidence = {"found: " + file, "needed: " + problem.library},
      .fix =
          fmt::format("reinstall its package with this Python, {}", context.python->interpreter)};
}

Finding judge_problem(const RuleContext& context, const LoadProblem& problem) {
  switch (problem.fault) {
    case LoadFault::not_found:
      return built_for_other_python(context, problem).value_or(not_found(context, problem));
    case LoadFault::executable_stack:
      return executable_stack(problem);
    case LoadFault::missing_version:
      return missing_version(context, problem);
    case LoadFault::missing_symbol:
      return context.python != nullptr && problem.symbols.front().starts_with("iJIT_")
                 ? mkl_too_new(context, problem)
                 : missing_symbol(context, problem);
    default:
      return unusable_file(context, problem);
  }
}

// Where the file that asks is itself a stray from LD_LIBRARY_PATH, what it asks of is not at fault.
void blame_stray_asker(const LoadProblem& problem, const LoadPrediction& prediction,
                       Finding& finding) {
  const bool is_misfit =
      problem.fault == LoadFault::missing_symbol || problem.fault == LoadFault::missing_version;
  if (!is_misfit || problem.library.empty() || problem.found_by == "LD_LIBRARY_PATH") return;
  const auto* asker = find_by(prediction.libraries, &Library::path, problem.chain.back());
  if (asker == nullptr || asker->found_by != "LD_LIBRARY_PATH" || asker->other_copies.empty())
    return;
  std::erase_if(finding.evidence, [](const auto& line) { return line.starts_with("not used: "); });
  finding.evidence.push_back(fmt::format("not used: {} ({})", asker->other_copies.front().path,
                                         asker->other_copies.front().reason));
  finding.summary = fmt::format("{} from LD_LIBRARY_PATH does not fit the {} in use", asker->name,
                                problem.library);
  without_search_folder(path::parent(*asker->path)).put_in(finding);
}

// Where a copy that stands in for a deleted file is at fault, the deletion is the cause.
LoadProblem root_cause(const LoadProblem& problem, const LoadPrediction& prediction) {
  for (const DeletedLibrary& deleted : prediction.replaced) {
    const std::string name = path::filename(deleted.path);
    const auto* copy = find_by(prediction.libraries, &Library::name, name);
    const bool lacks_symbols =
        problem.library.empty() && copy != nullptr && has(problem.chain, copy->needed_by);
    const bool is_culprit = name == problem.library || lacks_symbols;
    if (problem.deleted || (!is_culprit && name != asker_of(problem))) continue;
    LoadProblem cause{.library = name,
                      .path = deleted.path,
                      .chain = problem.chain,
                      .package = deleted.package,
                      .deleted = true};
    if (!is_culprit) cause.chain.pop_back();
    if (copy != nullptr && copy->path)
      cause.other_copies = {{*copy->path, "it is found instead, and does not fit"}};
    return cause;
  }
  return problem;
}

}  // namespace

Findings judge_load(const RuleContext& context, const LoadPrediction& prediction) {
  Findings findings;
  text::Strings blamed;
  for (const LoadProblem& symptom : prediction.problems) {
    const LoadProblem problem = root_cause(symptom, prediction);
    // One cure, such as reinstalling a package, is one finding however many files it mends.
    Finding finding = judge_problem(context, problem);
    blame_stray_asker(problem, prediction, finding);
    if (is_about_windows(context, problem))
      explain_on_windows(context, problem, prediction, finding);
    if (Finding* same_cure = find_by(findings, &Finding::fix, finding.fix)) {
      if (!has(blamed, problem.library)) same_cure->evidence.push_back("also: " + finding.summary);
    } else if (problem.library.empty() || !has(blamed, problem.library)) {
      findings.push_back(std::move(finding));
    }
    blamed.push_back(problem.library);
  }
  return findings;
}

Findings judge_replacements(const RuleContext& context, const LoadPrediction& prediction) {
  Findings findings;
  for (const DeletedLibrary& deleted : prediction.replaced) {
    const std::string name = path::filename(deleted.path);
    const auto* copy = find_by(prediction.libraries, &Library::name, name);
    if (copy == nullptr || !copy->path) continue;
    findings.push_back(
        {.id = "library-replaced",
         .severity = Severity::warning,
         .summary = fmt::format("{} is missing from the package {}, and another copy stands in",
                                name, deleted.package),
         .evidence = {fmt::format("missing: {}, which {} installed", deleted.path,
                                  context.package_and_version(deleted.package)),
                      fmt::format("found: {}{}, by {}", *copy->path,
                                  copy->version ? " (" + copy->version->str() + ")" : "",
                                  copy->found_by)},
         .fix = context.commands().reinstall(deleted.package)});
  }
  return findings;
}

}  // namespace gpuvet
