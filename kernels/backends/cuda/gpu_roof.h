#pragma once

#include "kernels/common/roof.h"

namespace gpuvet::cuda {

RoofResult<Roof> measure_gpu_roof(const BackendRequest& request, double seconds);

}  // namespace gpuvet::cuda
