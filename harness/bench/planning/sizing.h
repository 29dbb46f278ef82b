#pragma once

#include "harness/bench/planning/request.h"
#include "harness/bench/timing/paced_operation.h"

namespace gpuvet {

// The task, or the largest smaller one that is within the request's limits of time and memory.
// Small ones are timed first, so that no launch comes near Windows' watchdog. A task that keeps
// its size is cut into pieces instead.
Result<Task> choose_size(PacedOperation& operation, const Task& task, const BenchRequest& request,
                         const BackendDescription& backend);

}  // namespace gpuvet
