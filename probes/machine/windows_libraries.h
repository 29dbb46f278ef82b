#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/facts/driver.h"
#include "core/facts/library.h"
#include "probes/site.h"

// What the version resources of DLLs add to the record.
namespace gpuvet {

// The release of an NVIDIA DLL; nothing for any other file.
std::optional<Version> nvidia_dll_version(const Host& host, const std::string& file);

// Adds the driver's release, and NVML where an older driver keeps it off the search path.
void complete_windows_driver(const Host& host, Driver& driver);

// Copies of msvcp140.dll in installed packages that are too old for a library in `prediction`.
std::vector<Library> rival_runtimes(const Site& site, const LoadPrediction& prediction);

}  // namespace gpuvet
