#pragma once

// The statuses of NVIDIA's libraries that gpuvet tells apart.

#include <string>
#include <string_view>

namespace gpuvet {

namespace cuda_status {
inline constexpr int success = 0;
inline constexpr int stub_library = 34;
inline constexpr int no_device = 100;
inline constexpr int invalid_device = 101;
inline constexpr int system_not_ready = 802;
inline constexpr int system_driver_mismatch = 803;
inline constexpr int compat_not_supported = 804;
inline constexpr int unknown = 999;
}  // namespace cuda_status

namespace nvml_status {
inline constexpr int success = 0;
inline constexpr int no_permission = 4;
inline constexpr int version_mismatch = 18;
}  // namespace nvml_status

// "cuInit returned 100 (CUDA_ERROR_NO_DEVICE)". `name` may be empty.
inline std::string describe_status(std::string_view call, int status, const std::string& name) {
  return std::string(call) + " returned " + std::to_string(status) +
         (name.empty() ? "" : " (" + name + ")");
}

}  // namespace gpuvet
