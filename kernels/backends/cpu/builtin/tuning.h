#pragma once

#include <string_view>

#include "core/base/result.h"
#include "core/facts/machine.h"
#include "kernels/backends/cpu/builtin/sgemm.h"
#include "kernels/backends/cpu/micro/micro_kernel.h"

namespace gpuvet {

// The kernel of that name; for an empty name, the fastest that `cpu` runs.
Result<const MicroKernel*> choose_micro_kernel(std::string_view name, const Cpu& cpu);

// Fitted to the caches of the processor that this runs on.
Blocks choose_blocks(const MicroKernel& kernel);

}  // namespace gpuvet
