#include "core/facts/tried_gpus.h"

#include <algorithm>

#include "core/base/lists.h"

namespace gpuvet {
namespace {

const Gpu* gpu_of(const Machine& machine, const GpuTrial& trial) {
  return find_by(machine.driver.cuda.answer.gpus, &Gpu::index, trial.index);
}

}  // namespace

const Gpu* failed_gpu(const Machine& machine, const FrameworkRun& run) {
  const auto trial = std::ranges::find_if(run.gpus, is_failure, &GpuTrial::outcome);
  return trial != run.gpus.end() ? gpu_of(machine, *trial) : nullptr;
}

bool computed_on(const Machine& machine, const FrameworkRun& run, const Version& capability) {
  if (run.gpus.empty()) return run.used_gpu;
  return std::ranges::any_of(run.gpus, [&](const GpuTrial& trial) {
    const Gpu* tried = gpu_of(machine, trial);
    return trial.outcome == Outcome::passed && tried != nullptr &&
           tried->compute_capability == capability;
  });
}

std::string numbered_gpu(int index, const std::string& name) {
  return "GPU " + std::to_string(index) + " (" + name + ")";
}

}  // namespace gpuvet
