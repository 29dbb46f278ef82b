#include "catalog/tables/nvidia_libraries.h"

#include "core/base/table.h"
#include "embedded/driver_floors.h"
#include "embedded/nvidia_libraries.h"

namespace gpuvet {
namespace {

struct Floor {
  Version cuda;
  Version driver;
};

std::vector<Floor> floors(Os os) {
  std::vector<Floor> all;
  for (const auto& row : table_rows(embedded::driver_floors)) {
    all.push_back({*Version::parse(row.at(0)), *Version::parse(row.at(os == Os::windows ? 2 : 1))});
  }
  return all;
}

}  // namespace

std::string NvidiaProduct::wheel_for(const Version& cuda) const {
  return cuda.major() < 13 || always_suffixed ? wheel + "-cu" + std::to_string(cuda.major())
                                              : wheel;
}

std::string library_stem(std::string_view file_name) {
  const std::string name = text::lower(file_name);
  const auto start = name.starts_with("lib") ? 3 : 0;
  std::string stem = name.substr(start, std::min(name.find("64_"), name.find('.')) - start);
  // auditwheel and delvewheel add a hash to the name of a library that a wheel carries.
  constexpr std::size_t shortest_hash = 8;
  const auto dash = stem.find_last_not_of("0123456789abcdef");
  if (dash != std::string::npos && stem[dash] == '-' && stem.size() - dash > shortest_hash)
    stem.erase(dash);
  return stem;
}

std::optional<Version> version_in_file_name(std::string_view file_name) {
  if (const auto at = file_name.find(".so."); at != std::string_view::npos) {
    return Version::parse(file_name.substr(at + 4));
  }
  const auto at = file_name.find("64_");
  auto number =
      at != std::string_view::npos ? Version::parse(file_name.substr(at + 3)) : std::nullopt;
  if (!number || number->major() < 80) return number;
  return Version{number->major() / 10, number->major() % 10};
}

bool is_driver_library(std::string_view file_name) {
  const std::string stem = library_stem(file_name);
  return stem == "cuda" || stem == "nvcuda" || stem == "nvml" || stem == "nvcuvid" ||
         stem.starts_with("nvidia-");
}

std::optional<NvidiaProduct> nvidia_product_of(std::string_view file_name) {
  static const auto rows = [] {
    auto all = table_rows(embedded::nvidia_libraries);
    for (auto& row : all) row.at(0) = text::lower(row.at(0));
    return all;
  }();
  const std::string stem = library_stem(file_name);
  const std::string family = stem.substr(0, stem.find_first_of("_-"));
  for (const auto& row : rows) {
    if (row.at(0) == family) {
      return NvidiaProduct{row.at(1), row.at(2), row.at(3), !row.at(4).empty()};
    }
  }
  return std::nullopt;
}

std::optional<int> cuda_major_of(std::string_view file_name) {
  const std::string stem = library_stem(file_name);
  const auto version = version_in_file_name(file_name);
  const bool tells = stem == "cudart" || stem == "cublas" || stem == "cublaslt" || stem == "nvrtc";
  return tells && version ? std::optional(version->major()) : std::nullopt;
}

std::optional<Version> driver_floor(const Version& cuda, Os os) {
  std::optional<Version> driver;
  for (const Floor& floor : floors(os)) {
    if (floor.cuda.major() == cuda.major() && floor.cuda <= cuda) driver = floor.driver;
  }
  return driver;
}

}  // namespace gpuvet
