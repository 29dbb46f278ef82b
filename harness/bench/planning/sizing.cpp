#include "harness/bench/planning/sizing.h"

#include <algorithm>
#include <cmath>

#include "kernels/suite.h"

namespace gpuvet {
namespace {

// The simulator works on the CPU, and its rates mean nothing at any size.
constexpr double simulated_launch_seconds = 0.004;

// Largest first.
std::vector<Task> steps_below(const Task& task, std::uint64_t bytes) {
  const Suite& suite = suite_of(task.workload);
  std::vector<Task> steps{task};
  while (const auto smaller = suite.smaller(steps.back())) steps.push_back(*smaller);
  const auto fits = [&](const Task& step) { return suite.work_of(step).bytes <= bytes; };
  steps.erase(steps.begin(), std::find_if(steps.begin(), steps.end() - 1, fits));
  return steps;
}

// On a busy CPU a small product's time is the wait for a core, and says nothing of a larger one.
// Any CPU does 512 cubed in a moment, and none has a watchdog.
void drop_tiny_steps(std::vector<Task>& steps) {
  constexpr double least_flops = 2.0 * 512 * 512 * 512;
  while (steps.size() > 1 && gemm_suite().work_of(steps.back()).flops < least_flops)
    steps.pop_back();
}

// False where the backend skips it. Otherwise `operation` then knows its time.
Result<bool> try_step(PacedOperation& operation, const Task& step, const Task& next, double limit) {
  auto ready = operation.prepare(step);
  if (!ready || !*ready) return ready;
  if (const Status loaded = operation.load(Inputs::random, 0); !loaded) return loaded.error();
  // The first launch may compile code or start threads, and any may be disturbed.
  for (int attempt = 0; attempt < 3; ++attempt) {
    if (const auto ran = operation.run(1); !ran) return ran.error();
    if (attempt > 0 && (operation.seconds_for(next) <= limit || operation.seconds() > limit / 2))
      break;
  }
  return true;
}

}  // namespace

Result<Task> choose_size(PacedOperation& operation, const Task& task, const BenchRequest& request,
                         const BackendDescription& backend) {
  std::uint64_t bytes = request.backend.host_bytes;
  if (backend.free_device_bytes) {
    const double share =
        static_cast<double>(*backend.free_device_bytes) * request.backend.memory_share;
    bytes = std::min(bytes, static_cast<std::uint64_t>(share));
  }
  const bool shrinks_more = backend.simulated && !request.keeps_size;
  const double limit = shrinks_more ? simulated_launch_seconds : request.launch_seconds;
  std::vector<Task> steps = steps_below(task, request.keeps_size ? UINT64_MAX : bytes);
  if (request.row.device == Device::cpu && task.workload == Workload::gemm && !request.keeps_size)
    drop_tiny_steps(steps);

  // A small step's time is mostly overhead, so the estimates that it gives err on the safe side.
  std::size_t at = steps.size() - 1;
  while (at > 0) {
    const auto tried = try_step(operation, steps[at], steps[at - 1], limit);
    if (!tried) return tried.error();
    if (!*tried) return steps.front();
    const std::size_t before = at;
    while (at > 0 && operation.seconds_for(steps[at - 1]) <= limit) --at;
    if (at == before) break;
  }
  if (!request.keeps_size) return steps[at];
  Task whole = task;
  whole.pieces =
      static_cast<int>(std::clamp(std::ceil(operation.seconds_for(task) / limit), 1.0, 1e6));
  return whole;
}

}  // namespace gpuvet
