#include "diagnosis/rules/framework.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/lists.h"
#include "core/facts/visible_devices.h"
#include "diagnosis/rules/cuda_stack.h"
#include "diagnosis/rules/framework_run.h"
#include "diagnosis/rules/gpu_builds.h"
#include "diagnosis/rules/kernels.h"
#include "diagnosis/rules/loading.h"
#include "diagnosis/rules/several_gpus.h"

namespace gpuvet {
namespace {

Finding not_installed(const RuleContext& context, const Framework& framework) {
  // A module's name need not be its package's, and a guess could install a stranger's code.
  const std::string install = framework.package.empty()
                                  ? "install the package that provides it"
                                  : "run " + context.commands().install({framework.package});
  return {.id = "package-not-installed",
          .summary = fmt::format("{} is not installed for this Python", framework.module),
          .evidence = {"python: " + context.python->interpreter},
          .fix = "activate the environment that has it, or " + install};
}

Findings judge_import(const RuleContext& context, const Framework& framework) {
  Findings findings = judge_load(context, framework.on_import);
  if (!framework.run.imported()) {
    if (const Step* step = framework.run.failed_step(); step != nullptr && !findings.empty()) {
      confirm(findings.front(), *step);
    }
    return findings;
  }
  Findings kept;
  // An old runtime crashes at the first lock of a mutex, which may come long after the import.
  std::erase_if(findings, [&](Finding finding) {
    if (finding.id != "vc-runtime-too-old") return false;
    finding.severity = Severity::warning;
    finding.evidence.push_back(fmt::format(
        "effect: {} imports, and can crash when it first locks a mutex", framework.name));
    kept.push_back(std::move(finding));
    return true;
  });
  if (findings.empty()) return kept;
  kept.push_back({.id = "prediction-overruled",
                  .severity = Severity::note,
                  .summary = fmt::format(
                      "{} imports, although its files suggest that it should not", framework.name),
                  .evidence = {"predicted: " + findings.front().summary},
                  .fix = "nothing; --static would report this as an error"});
  return kept;
}

// A damaged installation is an error on any machine; an absent library only where a GPU is used.
Findings judge_gpu_use(const RuleContext& context, const Framework& framework) {
  const auto& problems = framework.on_gpu_use.problems;
  const bool damaged = std::ranges::any_of(problems, [](const LoadProblem& problem) {
    return problem.deleted || !problem.requirement.empty() ||
           (problem.fault == LoadFault::damaged && !problem.package.empty());
  });
  Findings findings = judge_load(context, framework.on_gpu_use);
  for (Finding& finding : findings) {
    if (!damaged)
      finding.severity = framework.run.used_gpu ? Severity::warning : context.gpu_severity();
    finding.evidence.push_back(
        fmt::format("effect: {} opens this library only when it uses a GPU", framework.name));
  }
  return findings;
}

// Where a stand-in for a deleted library is in the process that fails, the deletion is the cause.
Findings judge_stand_ins(const RuleContext& context, const Framework& framework) {
  Findings findings = judge_replacements(context, framework.on_import);
  append(findings, judge_replacements(context, framework.on_gpu_use));
  if (const Step* step = framework.run.failed_step();
      step != nullptr && !findings.empty() && !ran_out_of_memory(*step)) {
    findings.front().severity = Severity::error;
    findings.front().evidence.push_back("likely effect: " + step->detail);
  }
  return findings;
}

Findings causes(const RuleContext& context, const Framework& framework) {
  if (framework.location.empty()) return {not_installed(context, framework)};
  Findings findings = judge_import(context, framework);
  if (has_error(findings)) return findings;
  append(findings, judge_gpu_use(context, framework));
  if (!has_error(findings)) append(findings, judge_stand_ins(context, framework));
  append(findings, judge_build(context, framework));
  Findings kernels = judge_kernels(context, framework);
  const bool explained = has_error(findings) || has_error(kernels);
  for (Finding& finding : judge_cuda_stack(context, framework)) {
    if (!explained || finding.id == "driver-too-old") findings.push_back(std::move(finding));
  }
  // No driver helps a CUDA that dropped the GPU.
  if (find_by(kernels, &Finding::id, "cuda-dropped-gpu") != nullptr) {
    std::erase_if(findings, [](const Finding& finding) { return finding.id == "driver-too-old"; });
  }
  // A driver that is too old for the whole build is too old for its PTX.
  if (find_by(findings, &Finding::id, "driver-too-old") != nullptr) {
    std::erase_if(kernels, [](const Finding& finding) { return finding.id == "ptx-too-new"; });
  }
  append(findings, std::move(kernels));
  return findings;
}

std::string build_description(const Framework& framework) {
  if (!framework.computes) return "";
  if (framework.build == Build::cpu) return ", CPU build";
  if (framework.build == Build::other) return ", built for another maker's GPU";
  if (framework.build == Build::unknown) return ", build not recognised";
  return ", CUDA " + (framework.cuda_version ? framework.cuda_version->str() + " " : "") + "build";
}

std::string run_description(const Framework& framework) {
  const FrameworkRun& run = framework.run;
  if (run.worker.outcome == Outcome::skipped) return "read, not run";
  if (const Step* step = run.failed_step()) {
    const auto working = working_gpus(run).size();
    return "fails at " + step->name +
           (working == 0 ? ""
                         : fmt::format("; works on {} of {} GPUs alone", working, run.gpus.size()));
  }
  if (run.worker.outcome != Outcome::passed) return "could not be run";
  if (!framework.computes) {
    return run.steps.size() > 2 ? "loads; " + run.steps.back().detail : "loads";
  }
  if (run.steps.back().outcome == Outcome::skipped) return "loads; computing needs a GPU";
  return run.used_gpu ? "computed on the GPU, result correct" : "computed on the CPU only";
}

}  // namespace

void judge_framework(const RuleContext& context, const Framework& framework,
                     Findings& driver_findings, Findings& findings) {
  Findings own = causes(context, framework);
  Finding* driver = framework.build == Build::cuda
                        ? find_by(driver_findings, &Finding::severity, Severity::error)
                        : nullptr;
  if (driver != nullptr && !framework.run.used_gpu) add_once(driver->stops, framework.name);
  // A fault of the driver explains what follows the import, but not the import.
  const bool explained = has_error(own) || (driver != nullptr && framework.run.imported());
  const bool import_unexplained = import_failed(framework) &&
                                  framework.on_import.problems.empty() &&
                                  framework.on_import.replaced.empty();
  if (!explained || import_unexplained) {
    Findings symptoms = judge_run(context, framework);
    own.insert(own.begin(), symptoms.begin(), symptoms.end());
  }
  if (Finding* error = find_by(own, &Finding::severity, Severity::error))
    name_failed_gpus(context, framework.run, *error);
  for (Finding& finding : own) {
    if (is_error(finding)) finding.stops.push_back(framework.name);
    merge_finding(findings, std::move(finding));
  }
}

Check framework_check(const RuleContext& context, const Framework& framework,
                      const Findings& findings) {
  if (framework.location.empty()) return {framework.name, Outcome::failed, "not installed"};
  const bool stopped = std::ranges::any_of(findings, [&](const Finding& finding) {
    return finding.severity == Severity::error && has(finding.stops, framework.name);
  });
  Check check{.name = framework.name,
              .outcome = stopped ? Outcome::failed : Outcome::passed,
              .detail = fmt::format(
                  "{}{}, {}", framework.version.empty() ? "version unknown" : framework.version,
                  build_description(framework), run_description(framework)),
              .steps = framework.run.steps};
  if (framework.run.worker.outcome == Outcome::unknown && !stopped)
    check.outcome = Outcome::unknown;
  if (framework.run.failed_step() != nullptr && !stopped) check.outcome = Outcome::skipped;
  Step* availability = find_by(check.steps, &Step::name, "GPU available");
  if (availability != nullptr && context.gpu_expected && stopped &&
      framework.run.gpu_available == false) {
    availability->outcome = Outcome::failed;
  }
  append(check.steps, gpu_steps(framework.run));
  return check;
}

}  // namespace gpuvet
