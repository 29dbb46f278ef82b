#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/base/version.h"
#include "core/facts/machine.h"

namespace gpuvet {

struct NvidiaProduct {
  std::string name;  // "cuBLAS".
  std::string wheel;
  std::string conda_package;
  bool always_suffixed = false;

  std::string wheel_for(const Version& cuda) const;
};

// A library's name without "lib", version or extension: "cudnn_ops" for libcudnn_ops.so.9, for
// libcudnn_ops-0a1b2c3d.so.9.1.0 and for cudnn_ops64_9.dll. Lower case.
std::string library_stem(std::string_view file_name);
// The version that a file's name states: 12.9.2 for libcublas.so.12.9.2, 10.2 for cudart64_102.dll.
std::optional<Version> version_in_file_name(std::string_view file_name);
bool is_driver_library(std::string_view file_name);
std::optional<NvidiaProduct> nvidia_product_of(std::string_view file_name);
// The major version of CUDA that a library's name gives away, as the runtime's and cuBLAS's do.
std::optional<int> cuda_major_of(std::string_view file_name);

// The oldest driver for a CUDA version; nullopt where the table does not reach.
std::optional<Version> driver_floor(const Version& cuda, Os os);

}  // namespace gpuvet
