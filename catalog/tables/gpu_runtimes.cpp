#include "catalog/tables/gpu_runtimes.h"

#include <algorithm>
#include <array>

#include "catalog/tables/nvidia_libraries.h"

namespace gpuvet {

bool is_cuda_driver(std::string_view file_name) {
  const std::string stem = library_stem(file_name);
  return stem == "cuda" || stem == "nvcuda";
}

bool is_cuda_library(std::string_view file_name) {
  return is_driver_library(file_name) || nvidia_product_of(file_name).has_value();
}

bool is_other_gpu_runtime(std::string_view file_name) {
  constexpr auto prefixes =
      std::to_array<std::string_view>({"amdhip", "ze_loader", "directml", "opencl", "vulkan"});
  const std::string stem = library_stem(file_name);
  return std::ranges::any_of(prefixes, [&](auto prefix) { return stem.starts_with(prefix); });
}

}  // namespace gpuvet
