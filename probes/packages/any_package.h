#pragma once

#include <set>
#include <string>

#include "probes/packages/kind.h"

// A package that gpuvet has no description of, known only by its files.
namespace gpuvet {

// The folder, .py file or extension module that `import module` gets; empty if there is none.
// The name may have dots.
std::string locate_any_module(const Site& site, const std::string& module);

// The module that a distribution such as "opencv-python" installs; empty if it is not installed.
std::string module_of_distribution(const Site& site, const std::string& distribution);

// Whether one of its native modules links to PyTorch.
bool links_to_torch(const Site& site, const std::string& location);

// The top-level names that its import always imports.
std::set<std::string> packages_imported_by(const Site& site, const Framework& package);

// Where a repaired wheel keeps the DLLs that it carries. `top_folder` is the package's folder in
// site-packages, and `module_file` one of its native files.
text::Strings carried_dll_folders(const Site& site, const std::string& top_folder,
                                  const std::string& module_file);
// The native files below `top_folder`, and in those folders.
text::Strings files_in_package(const Site& site, const std::string& top_folder,
                               const std::string& module_file);

// Loads the native modules that its import is sure to load. The others go to `on_plug_ins`.
void model_any_import(ProcessModel& process, Framework& package);

// Sets `built_for_numpy_1`, where NumPy 2 is installed.
void read_numpy_build(const Site& site, Framework& package);

}  // namespace gpuvet
