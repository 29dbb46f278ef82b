#pragma once

#include <string>

#include "core/facts/framework.h"
#include "core/facts/machine.h"

// What a framework's run showed of each GPU.
namespace gpuvet {

// The first of the driver's GPUs on which a step failed, where that is known.
const Gpu* failed_gpu(const Machine& machine, const FrameworkRun& run);

// Whether the run was right on a GPU of this compute capability.
bool computed_on(const Machine& machine, const FrameworkRun& run, const Version& capability);

// "GPU 0 (NVIDIA A100)".
std::string numbered_gpu(int index, const std::string& name);

}  // namespace gpuvet
