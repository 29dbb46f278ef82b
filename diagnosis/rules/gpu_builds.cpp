#include "diagnosis/rules/gpu_builds.h"

#include <fmt/core.h>

#include "diagnosis/rules/fitting_build.h"
#include "diagnosis/rules/fix.h"

namespace gpuvet {

Findings judge_build(const RuleContext& context, const Framework& framework) {
  if (!framework.computes) return {};
  const std::string found =
      fmt::format("found: {} {} in {}", framework.name, framework.version, framework.location);
  if (framework.build == Build::cpu && context.gpu_expected) {
    return {{.id = "cpu-build",
             .summary = fmt::format("this {} is a CPU build, which cannot use the NVIDIA GPU",
                                    framework.name),
             .evidence = {found},
             .fix = other_build_fix(context, framework) + or_expect_cpu}};
  }
  if (framework.build == Build::other && !framework.incidental) {
    return {{.id = "other-gpu-build",
             .severity = context.gpu_expected ? Severity::warning : Severity::note,
             .summary = fmt::format(
                 "this {} is built for another maker's GPU, which gpuvet does not examine",
                 framework.name),
             .evidence = {found},
             .fix = "to use an NVIDIA GPU, install a CUDA build"}};
  }
  if (framework.build == Build::cuda && !context.gpu_expected &&
      !context.machine.has_nvidia_gpu()) {
    return {{.id = "gpu-build-without-gpu",
             .severity = Severity::note,
             .summary =
                 fmt::format("this {} is a CUDA build; with no NVIDIA GPU here, it runs on the CPU",
                             framework.name),
             .evidence = {found},
             .fix = "nothing, unless this machine should have a GPU; then pass --expect gpu"}};
  }
  return {};
}

}  // namespace gpuvet
