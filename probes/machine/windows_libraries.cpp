#include "probes/machine/windows_libraries.h"

#include <fmt/core.h>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "probes/loader/msvc_runtime.h"
#include "probes/machine/windows_variables.h"

namespace gpuvet {
namespace {

// "NVIDIA CUDA BLAS Library, Version 11.11.3".
std::optional<Version> described_version(const PeFile& file) {
  constexpr std::string_view label = "Version ";
  const std::string description = file.version_string("FileDescription").value_or("");
  const auto at = description.find(label);
  if (at == std::string::npos) return std::nullopt;
  return Version::parse(description.substr(at + label.size()));
}

// The last five digits of 31.0.15.5161 are the release 551.61.
std::optional<Version> driver_release(const Host& host, const std::optional<std::string>& path) {
  const auto file = PeFile::open(host, path.value_or(""));
  const auto numbers = file ? file->file_version() : std::nullopt;
  if (!numbers || numbers->part(2) < 10) return std::nullopt;
  const int digits = numbers->part(2) % 10 * 10000 + numbers->part(3);
  return Version::parse(fmt::format("{}.{:02}", digits / 100, digits % 100));
}

}  // namespace

std::optional<Version> nvidia_dll_version(const Host& host, const std::string& file) {
  if (!text::lower(file).ends_with(".dll")) return std::nullopt;
  const auto dll = PeFile::open(host, file);
  if (!dll) return std::nullopt;
  if (auto described = described_version(*dll)) return described;
  // The toolkit's DLLs all have numbers that start with 6.14. Those of cuDNN are its release.
  const auto numbers = dll->file_version();
  return numbers && numbers->major() > 6 ? numbers : std::nullopt;
}

void complete_windows_driver(const Host& host, Driver& driver) {
  const std::string older_place =
      path::join(program_files(host), "NVIDIA Corporation/NVSMI/nvml.dll");
  if (!driver.nvml.path && host.is_file(older_place)) {
    driver.nvml.path = older_place;
    driver.nvml.search = {SearchStep::nvsmi_folder};
  }
  for (DriverLibrary* library : {&driver.cuda, &driver.nvml}) {
    library->file_version = driver_release(host, library->path);
  }
}

std::vector<Library> rival_runtimes(const Site& site, const LoadPrediction& prediction) {
  std::vector<Library> rivals;
  if (find_by(prediction.libraries, &Library::needs_new_runtime, true) == nullptr) return rivals;
  for (const OwnedFile& owned : site.ownership.named("msvcp140.dll")) {
    const auto file = PeFile::open(site.host, owned.path);
    if (!file || !lacks_new_mutex(*file)) continue;
    rivals.push_back({.name = "msvcp140.dll",
                      .path = owned.path,
                      .package = owned.package->name,
                      .version = file->file_version()});
  }
  return rivals;
}

}  // namespace gpuvet
