#include "diagnosis/rules/several_gpus.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/lists.h"
#include "core/facts/visible_devices.h"

namespace gpuvet {
namespace {

const Gpu* gpu_of_trial(const Machine& machine, const GpuTrial& trial) {
  return find_by(machine.driver.cuda.answer.gpus, &Gpu::index, trial.index);
}

}  // namespace

const Gpu* failed_gpu(const Machine& machine, const FrameworkRun& run) {
  const auto trial = std::ranges::find_if(run.gpus, is_failure, &GpuTrial::outcome);
  return trial != run.gpus.end() ? gpu_of_trial(machine, *trial) : nullptr;
}

bool computed_on_kind_of(const Machine& machine, const FrameworkRun& run, const Gpu& gpu) {
  if (run.gpus.empty()) return run.used_gpu;
  return std::ranges::any_of(run.gpus, [&](const GpuTrial& trial) {
    const Gpu* tried = gpu_of_trial(machine, trial);
    return trial.outcome == Outcome::passed && tried != nullptr &&
           tried->compute_capability == gpu.compute_capability;
  });
}

void name_failed_gpus(const RuleContext& context, const FrameworkRun& run, Finding& error) {
  if (run.gpus.empty() || run.used_gpu) return;
  text::Strings failing;
  text::Strings working;
  for (const GpuTrial& trial : run.gpus) {
    const std::string card = fmt::format("GPU {} ({})", trial.index, trial.name);
    if (is_failure(trial.outcome)) failing.push_back(card);
    if (trial.outcome == Outcome::passed) working.push_back(card);
  }
  if (!failing.empty()) error.evidence.push_back("fails on: " + text::join_with_and(failing));
  if (working.empty()) return;
  error.evidence.push_back("works alone on: " + text::join_with_and(working));
  std::vector<int> kept = working_gpus(run);
  if (failing.empty()) {
    kept.resize(1);  // They fail only together.
  } else {
    error.summary += "; only " + text::join_with_and(failing) +
                     (failing.size() == 1 ? " is affected" : " are affected");
  }
  error.fix +=
      "\nor use only what works:\n" + set_variable(context.machine.shell, visible_devices_variable,
                                                   visible_devices_for(context.machine, kept));
}

std::vector<Step> gpu_steps(const FrameworkRun& run) {
  std::vector<Step> steps;
  steps.reserve(run.gpus.size());
  for (const GpuTrial& trial : run.gpus) {
    steps.push_back({fmt::format("GPU {}", trial.index), trial.outcome,
                     trial.name + ", " + (trial.detail.empty() ? "result correct" : trial.detail)});
  }
  return steps;
}

}  // namespace gpuvet
