
#include "diagnosis/remedies/other_build.h"
#include "diagnosis/rule.h"

namespace gpuvet::rules {
namespace {

// Where Windows has lost its GPU build, that has a rule of its own.
bool has_lost_gpu_build(const Situation& situation, const Examined& package) {
  const auto& since = package.traits->no_windows_gpu_since;
  return situation.os() == Os::windows && since > Version{0} &&
         Version::parse(package.version) >= since;
}

Claims build_suits_machine_of(const Situation& situation, const Examined& package) {
  if (!package.computes) return {};
  const std::string& name = package.name;
  const Lines found{
      say("evidence.found-package",
          {{"name", name}, {"version", package.version}, {"folder", package.location}})};
  if (package.build == Build::cpu && package.gpu_expected &&
      !has_lost_gpu_build(situation, package)) {
    return only(about(package, Stage::gpu_use,
                      {.code = Code::cpu_build,
                       .summary = say("cpu-build.summary", {{"name", name}}),
                       .evidence = found,
                       .remedy = or_expect_cpu(gpu_build(situation, package)),
                       .predicts = {{{Signature::no_gpu, Signature::no_cuda_code}}}}));
  }
  if (package.build == Build::other && !package.incidental) {
    return only(about(
        package, Stage::gpu_use,
        {Code::other_gpu_build, say("other-gpu-build.summary", {{"name", name}}), found,
         say("other-gpu-build.fix"), package.gpu_expected ? Severity::warning : Severity::note}));
  }
  if (package.build != Build::cuda || package.gpu_expected || situation.machine.has_nvidia_gpu() ||
      package.has(Trait::no_cpu_mode))
    return {};
  return only(
      about(package, Stage::gpu_use,
            {Code::gpu_build_without_gpu, say("gpu-build-without-gpu.summary", {{"name", name}}),
             found, say("gpu-build-without-gpu.fix")}));
}

}  // namespace

// A CPU build beside a GPU, or the reverse.
Claims build_suits_machine(const Situation& situation) {
  return of_each_package(situation, build_suits_machine_of);
}

}  // namespace gpuvet::rules
