#pragma once

#include <string_view>

namespace gpuvet {

// By file name. NVML is no sign of computing, so it is not the driver here.
bool is_cuda_driver(std::string_view file_name);
bool is_cuda_library(std::string_view file_name);
// ROCm, oneAPI, DirectML, OpenCL or Vulkan, whose work NVIDIA's driver may know nothing of.
bool is_other_gpu_runtime(std::string_view file_name);

}  // namespace gpuvet
