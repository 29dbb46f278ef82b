#pragma once

#include <string>
#include <vector>

#include "core/facts/framework.h"
#include "probes/packages/process_model.h"

// The packages of a PyInstaller bundle, of which only the native files can be read.
namespace gpuvet {

// Puts each folder of the package that holds a DLL on the search, as its packed sources may.
void add_bundled_folders(ProcessModel& process, const std::string& package_folder);

// Those that gpuvet knows, or that show a sign of the GPU.
std::vector<Framework> inspect_bundle(const Site& site);

}  // namespace gpuvet
