#pragma once

#include "core/facts/machine.h"
#include "kernels/backends/cpu/builtin/thread_team.h"
#include "kernels/backends/cpu/micro/fma_kernel.h"
#include "kernels/common/roof.h"

namespace gpuvet {

const FmaKernel& widest_fma_kernel(const Cpu& cpu);

// The team's best GFLOP/s in about `seconds`, if every result is right.
RoofResult<double> measure_fma(const FmaKernel& kernel, ThreadTeam& team, double seconds);

RoofResult<Roof> measure_cpu_roof(const BackendRequest& request, double seconds);

}  // namespace gpuvet
