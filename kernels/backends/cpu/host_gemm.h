#pragma once

#include <functional>

#include "kernels/engine.h"
#include "kernels/workloads/gemm/matrices.h"

namespace gpuvet {

using Multiply = std::function<Status(const GemmMatrices&)>;

// An operation that multiplies in the matrices' own memory, timed by the wall clock.
Prepared host_gemm(const Task& task, Multiply multiply);

}  // namespace gpuvet
