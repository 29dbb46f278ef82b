#include "diagnosis/rules/packages.h"

#include <fmt/core.h>

#include <algorithm>

#include "catalog/tables/nvidia_libraries.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/facts/visible_devices.h"
#include "diagnosis/rules/compiling.h"
#include "diagnosis/rules/extension_fit.h"
#include "diagnosis/rules/fix.h"
#include "diagnosis/rules/framework.h"
#include "diagnosis/rules/loading.h"
#include "diagnosis/rules/old_driver.h"
#include "diagnosis/rules/paddle_features.h"

namespace gpuvet {
namespace {

// What a run shows where its cause is not known.
bool is_symptom(const Finding& finding) {
  return has(text::Strings{"import-failed", "framework-step-failed", "framework-crash",
                           "prediction-overruled"},
             finding.id);
}

// A module that may never be loaded is to blame only if the real import names it.
bool is_named_by_failure(const Framework& framework, const LoadProblem& problem) {
  if (!import_failed(framework)) return false;
  text::Strings marks = problem.symbols;
  marks.push_back(problem.library);
  if (!problem.chain.empty()) marks.push_back(problem.chain.front());
  return std::ranges::any_of(marks, [&](const std::string& mark) {
    return !mark.empty() && text::contains(framework.run.failed_step()->detail, mark);
  });
}

Findings judge_plug_ins(const RuleContext& context, const Framework& framework) {
  if (framework.run.imported()) return {};
  const Findings faults = judge_load(context, framework.on_plug_ins);
  if (faults.empty()) return {};
  return {{.id = "plug-in-not-loadable",
           .severity = Severity::note,
           .summary = fmt::format("{} has native modules that would not load as they are, which "
                                  "matters only if it uses them",
                                  framework.name),
           .evidence = {"predicted: " + faults.front().summary},
           .fix = "nothing, unless its import or a feature fails; then " + faults.front().fix}};
}

// The extra that brings NVIDIA's wheels, for the frameworks that do not require them.
std::string cuda_libraries_fix(const RuleContext& context, const Framework& framework) {
  if (framework.installer == "conda" || !framework.cuda_version) return "";
  const auto with_extra = [&](const std::string& extra) {
    return context.commands().install(
        {fmt::format("{}[{}]=={}", framework.package, extra, framework.version)});
  };
  const auto version = Version::parse(framework.version);
  if (framework.module == "tensorflow" && version >= Version{2, 14}) return with_extra("and-cuda");
  if (framework.module == "cupy" && version >= Version{14}) return with_extra("ctk");
  if (framework.module == "jax") {
    return with_extra(fmt::format("cuda{}", framework.cuda_version->major()));
  }
  if (framework.module == "onnxruntime" && version >= Version{1, 21}) {
    return with_extra("cuda,cudnn") +
           "\nthen call onnxruntime.preload_dlls() before the first session";
  }
  return "";
}

// All the CUDA libraries that are absent have one cure, and so are one finding.
void gather_absent_libraries(const RuleContext& context, const Framework& framework,
                             Findings& findings) {
  text::Strings absent;
  for (const LoadProblem& problem : framework.on_gpu_use.problems) {
    if (problem.fault != LoadFault::not_found || problem.deleted ||
        !nvidia_product_of(problem.library)) {
      return;
    }
    absent.push_back(problem.library);
  }
  Finding* first = find_by(findings, &Finding::id, "library-not-found");
  if (absent.empty() || first == nullptr || !framework.cuda_version) return;
  const std::string fix = cuda_libraries_fix(context, framework);
  if (fix.empty()) return;
  Finding all = *first;
  all.summary = fmt::format("{} cannot use a GPU without {}, for CUDA {}", framework.name,
                            text::join_with_and(absent), framework.cuda_version->major());
  all.fix = fix;
  all.changes.clear();
  const auto is_in_a_wheel = [](const LoadProblem& problem) {
    return !problem.other_copies.empty() &&
           text::contains(problem.other_copies.front().path, "nvidia");
  };
  if (framework.module == "onnxruntime" &&
      std::ranges::all_of(framework.on_gpu_use.problems, is_in_a_wheel)) {
    all.severity = std::max(all.severity, Severity::warning);
    all.summary = "ONNX Runtime finds NVIDIA's wheels only after preload_dlls()";
    all.fix = "call onnxruntime.preload_dlls() before the first session";
  }
  std::erase_if(findings, [](const Finding& one) { return one.id == "library-not-found"; });
  findings.insert(findings.begin(), std::move(all));
}

std::string gpu_build_fix(const RuleContext& context, const Framework& framework) {
  const auto runs = context.machine.driver.cuda.answer.cuda_version;
  const InstallCommands commands = context.commands();
  if (framework.module == "jax" && context.os() == Os::windows) {
    return "use JAX under WSL 2; it has no CUDA build for Windows";
  }
  if (framework.installer == "conda") {
    const std::string package = framework.module == "jax" ? "jaxlib" : framework.module;
    return commands.install({package + "=*=*cuda*"}, "conda");
  }
  if (framework.module == "jax") {
    return commands.install({runs >= Version{13} ? "jax[cuda13]" : "jax[cuda12]"});
  }
  return commands.uninstall(framework.package) + "\n" +
         commands.install({framework.module == "onnxruntime" ? "onnxruntime-gpu[cuda,cudnn]"
                                                             : "tensorflow[and-cuda]"});
}

// The general rules were worded for PyTorch and Paddle.
void adapt_to_other_framework(const RuleContext& context, const Framework& framework,
                              Findings& findings) {
  if (!has(text::Strings{"tensorflow", "jax", "onnxruntime", "cupy"}, framework.module)) return;
  gather_absent_libraries(context, framework, findings);
  std::erase_if(findings, [&](const Finding& finding) {
    // CuPy has no CPU mode, and TensorFlow on Windows has a rule of its own.
    return (finding.id == "gpu-build-without-gpu" && framework.module == "cupy") ||
           (finding.id == "cpu-build" && framework.module == "tensorflow" &&
            context.os() == Os::windows && Version::parse(framework.version) >= Version{2, 11});
  });
  if (Finding* cpu_build = find_by(findings, &Finding::id, "cpu-build")) {
    cpu_build->fix = gpu_build_fix(context, framework) + or_expect_cpu;
  }
}

// Triton's autotuner asks for a GPU as soon as a kernel is defined, and so do some imports.
void explain_import_needing_gpu(const RuleContext& context, const Framework& framework,
                                const Findings& driver_findings, Findings& findings) {
  Finding* failure = find_by(findings, &Finding::id, "import-failed");
  if (failure == nullptr || framework.computes) return;
  const std::string& said = framework.run.failed_step()->detail;
  if (!mentions(said, {"0 active drivers", "Found no NVIDIA driver"})) return;
  const bool is_explained = has_error(driver_findings);
  *failure = {.id = "import-needs-gpu",
              .severity = is_explained ? Severity::note : context.gpu_severity(),
              .summary = fmt::format("`import {}` needs a working GPU", framework.module),
              .evidence = failure->evidence,
              .fix = "use it where PyTorch finds a GPU; reinstalling it will not help"};
  if (is_error(*failure)) failure->stops = {framework.name};
}

Findings judge_alone(RuleContext context, Framework framework, const Framework* torch,
                     Findings& driver_findings) {
  context.gpu_expected = context.gpu_expected && !(framework.incidental && framework.computes);
  std::erase_if(framework.on_plug_ins.problems, [&](const LoadProblem& problem) {
    const bool is_cause = is_named_by_failure(framework, problem);
    if (is_cause) framework.on_import.problems.push_back(problem);
    return is_cause;
  });
  Findings causes = judge_extension_fit(context, framework);
  const bool misfits = has_error(causes);
  if (!misfits) {
    append(causes, judge_numpy_fit(context, framework));
    append(causes, judge_compiling(context, framework, torch));
  }
  Findings general;
  if (!misfits) judge_framework(context, framework, driver_findings, general);
  adapt_to_other_framework(context, framework, general);
  explain_import_needing_gpu(context, framework, driver_findings, general);
  const auto is_confirmed = [](const Finding& cause) { return is_error(cause) && cause.confirmed; };
  if (std::ranges::any_of(causes, is_confirmed)) std::erase_if(general, is_symptom);
  for (Finding& cause : causes) {
    if (framework.incidental && cause.id == "compile-tool-missing") {
      cause.severity = Severity::warning;
      cause.evidence.emplace_back(
          "effect: torch.compile fails on a GPU; the rest of PyTorch works");
    }
    if (is_error(cause)) add_once(cause.stops, framework.name);
  }
  append(general, std::move(causes));
  if (!has_error(general)) append(general, judge_paddle_features(context, framework));
  append(general, judge_plug_ins(context, framework));
  return general;
}

// Whether `base`'s failure is also that of `framework`.
bool depends_on_broken(const Framework& framework, const Framework& base) {
  if (framework.run.imported() || !cannot_be_imported(base)) return false;
  if (has(framework.needs, base.module)) return true;
  return !base.location.empty() &&
         text::contains(framework.run.traceback, path::join(base.location, "__init__.py"));
}

Finding* error_that_stops(Findings& findings, const Framework& framework) {
  const auto found = std::ranges::find_if(findings, [&](const Finding& finding) {
    return is_error(finding) && has(finding.stops, framework.name);
  });
  return found != findings.end() ? &*found : nullptr;
}

bool lacks_code(const Finding& finding) {
  return finding.id == "cuda-dropped-gpu" || finding.id == "no-kernel-image";
}

void list_under_causes(const Framework& framework, const Framework& base, Findings& own,
                       Findings& earlier) {
  Finding* cause = error_that_stops(earlier, base);
  if (cause == nullptr) return;
  const bool stops_import = depends_on_broken(framework, base);
  const bool stops_steps = has(framework.needs, base.module) && !base.run.used_gpu;
  // Where `base` works on some GPUs, this one was run on those alone.
  const bool fails_as_base_does = stops_steps && framework.run.imported() &&
                                  base.run.failed_step() != nullptr &&
                                  working_gpus(base.run).empty();
  const bool follows_torch =
      has(text::Strings{"torchvision", "torchaudio", "bitsandbytes"}, framework.module);
  const auto removed = std::erase_if(own, [&](const Finding& finding) {
    // PyTorch's fix replaces these, or makes them load the code for its new CUDA.
    if (stops_steps && follows_torch && lacks_code(*cause) && lacks_code(finding)) return true;
    if (!is_error(finding)) return false;
    if (is_symptom(finding)) return stops_import || fails_as_base_does;
    if (cause->id == "cpu-build" &&
        (finding.id == "extension-other-cuda" || finding.id == "import-needs-gpu")) {
      return true;
    }
    return stops_steps && finding.driver_floor && finding.driver_floor <= cause->driver_floor;
  });
  if (stops_import || removed > 0) add_once(cause->stops, framework.name);
}

// A framework can be listed after a package that imports it.
std::vector<const Framework*> causes_first(const std::vector<Framework>& frameworks) {
  std::vector<const Framework*> order;
  for (const Framework& base : frameworks) {
    const auto is_stopped = [&](const Framework* one) { return depends_on_broken(*one, base); };
    order.insert(std::ranges::find_if(order, is_stopped), &base);
  }
  return order;
}

}  // namespace

Findings judge_packages(const RuleContext& context, const std::vector<Framework>& frameworks,
                        Findings& driver_findings) {
  const Framework* torch = find_by(frameworks, &Framework::module, "torch");
  Findings findings;
  const auto order = causes_first(frameworks);
  for (const Framework* framework : order) {
    Findings own = judge_alone(context, *framework, torch, driver_findings);
    for (auto base = order.begin(); *base != framework; ++base) {
      list_under_causes(*framework, **base, own, findings);
    }
    for (Finding& finding : own) merge_finding(findings, std::move(finding));
  }
  merge_driver_floors(driver_findings, findings);
  return findings;
}

}  // namespace gpuvet
