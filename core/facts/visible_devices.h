#pragma once

#include <string>
#include <vector>

#include "core/facts/framework.h"
#include "core/facts/machine.h"

namespace gpuvet {

inline constexpr const char* visible_devices_variable = "CUDA_VISIBLE_DEVICES";

// The value of that variable that leaves only these of the GPUs that CUDA offers now.
std::string visible_devices_for(const Machine& machine, const std::vector<int>& indices);

// The GPUs on which every step of the run was right.
std::vector<int> working_gpus(const FrameworkRun& run);

}  // namespace gpuvet
