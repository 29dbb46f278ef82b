#include "harness/workers/gpu_trials.h"

#include <algorithm>
#include <optional>

#include "catalog/failure.h"
#include "core/base/lists.h"
#include "probes/packages/frameworks.h"

namespace gpuvet {
namespace {

void enter_result(const FrameworkRun& run, GpuTrial& trial) {
  if (const RunStep* step = run.failed_step()) {
    trial.outcome = step->outcome;
    trial.step = *step;
  } else if (run.used_gpu) {
    trial.outcome = Outcome::passed;
  } else if (run.gpu_available == false) {
    trial.outcome = Outcome::failed;
    trial.remark = GpuRemark::not_available;
  } else {
    trial.outcome = Outcome::skipped;
    if (run.steps.empty()) trial.remark = GpuRemark::nothing_run;
    if (!run.steps.empty()) trial.step = run.steps.back();
  }
}

// A card that others have filled or taken says nothing of the rest.
bool may_affect_every_gpu(const GpuTrial& trial) {
  const auto failure = trial.step ? failure_of({.steps = {*trial.step}}) : std::nullopt;
  const Signature kind = failure ? failure->kind : Signature::other;
  return is_failure(trial.outcome) && kind != Signature::out_of_memory &&
         kind != Signature::gpu_busy;
}

// Each try takes an import, or a whole timeout. A fault in the software would fail every card.
bool is_not_worth_trying(const std::vector<GpuTrial>& trials, const std::string& model) {
  const auto count = [&](auto matches) {
    return std::ranges::count_if(
        trials, [&](const GpuTrial& one) { return one.name == model && matches(one); });
  };
  return count(may_affect_every_gpu) >= 2 &&
         count([](const GpuTrial& one) { return one.outcome == Outcome::passed; }) == 0;
}

// Neighbours fail together, so the far end gets its turn before a model is given up.
bool is_last_of_its_model(const std::vector<Gpu>& gpus, const std::vector<int>& seen,
                          const Gpu& gpu) {
  return std::ranges::none_of(gpus, [&](const Gpu& other) {
    return other.name == gpu.name && other.index > gpu.index && has(seen, other.index);
  });
}

}  // namespace

void try_each_gpu(const std::vector<Gpu>& gpus, const std::vector<int>& seen, Framework& framework,
                  const RunOnOneGpu& run_alone) {
  FrameworkRun& run = framework.run;
  if (gpus.size() < 2 || !run.imported()) return;
  const bool uses_first_only = kind_of(framework.module).uses_first_gpu_only;
  const bool failed = run.failed_step() != nullptr;
  const bool found_none = run.gpu_available == false;
  if (found_none ? !uses_first_only : !failed && !run.used_gpu) return;

  std::vector<GpuTrial> trials;
  std::optional<FrameworkRun> first_failure;
  const auto try_alone = [&](GpuTrial& trial) {
    FrameworkRun alone = run_alone(trial.index);
    enter_result(alone, trial);
    if (is_failure(trial.outcome) && !first_failure) first_failure = std::move(alone);
  };
  std::vector<std::size_t> put_off;
  for (const Gpu& gpu : gpus) {
    GpuTrial trial{.index = gpu.index, .name = gpu.name, .outcome = Outcome::skipped};
    if (!has(seen, gpu.index)) {
      trial.remark = GpuRemark::fails_in_torch;
    } else if (seen.size() == 1 || (uses_first_only ? gpu.index == seen.front() : !failed)) {
      enter_result(run, trial);
    } else if (is_not_worth_trying(trials, gpu.name) && !is_last_of_its_model(gpus, seen, gpu)) {
      put_off.push_back(trials.size());
    } else {
      try_alone(trial);
    }
    trials.push_back(std::move(trial));
  }
  for (const std::size_t place : put_off) {
    GpuTrial& trial = trials[place];
    if (is_not_worth_trying(trials, trial.name)) {
      trial.remark = GpuRemark::model_fails;
    } else {
      try_alone(trial);
    }
  }
  if (run.used_gpu && first_failure) run = *std::move(first_failure);
  run.gpus = std::move(trials);
}

}  // namespace gpuvet
