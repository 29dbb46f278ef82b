#include "catalog/library_providers.h"

#include "catalog/tables/nvidia_libraries.h"
#include "catalog/tables/windows_dlls.h"
#include "core/base/lists.h"
#include "core/base/table.h"
#include "embedded/system_libraries.h"

namespace gpuvet {
namespace {

Words nvidia_provider_of(const NvidiaProduct& product, const std::string& library) {
  const auto cuda = cuda_major_of(library);
  const auto version = version_in_file_name(library);
  if (cuda && *cuda < 11) return say("provider.old-toolkit", {{"cuda", *version}});
  if (cuda) {
    return say("provider.of-cuda", {{"product", product.name},
                                    {"cuda", *cuda},
                                    {"wheel", product.wheel_for(Version{*cuda})},
                                    {"conda", product.conda_package}});
  }
  const bool says_release = version && product.name == "cuDNN";
  return say(
      "provider.nvidia",
      {{"product", says_release ? "cuDNN " + std::to_string(version->major()) : product.name},
       {"wheel", product.wheel_for(Version{12})},
       {"conda", product.conda_package}});
}

}  // namespace

Words system_provider_of(const std::string& library) {
  static const auto rows = table_rows(embedded::system_libraries);
  const bool is_dll = text::lower(library).ends_with(".dll");
  const std::string stem = library_stem(is_dll ? library.substr(0, library.find('-')) : library);
  for (const auto& row : rows) {
    if (!has(text::words(row.at(0)), stem)) continue;
    if (is_dll) return row.at(1) == "FFmpeg" ? say("provider.ffmpeg-for-windows") : Words();
    return say("provider.system", {{"what", row.at(1)}, {"apt", row.at(2)}, {"conda", row.at(3)}});
  }
  return {};
}

Words any_provider_of(const std::string& library) {
  if (const auto product = nvidia_product_of(library)) return nvidia_provider_of(*product, library);
  if (is_driver_library(library)) return say("dll-provider.nvidia-driver");
  const std::string stem = library_stem(library);
  if (stem.starts_with("c10") || stem.starts_with("torch_")) return say("dll-provider.torch");
  if (stem.starts_with("nvinfer") || stem.starts_with("nvonnxparser"))
    return say("provider.tensorrt");
  const std::string provider =
      text::lower(library).ends_with(".dll") ? source_of_dll(library).provider : "";
  return provider.empty() ? system_provider_of(library) : say("dll-provider." + provider);
}

}  // namespace gpuvet
