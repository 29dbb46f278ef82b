#pragma once

#include <string>

#include "probes/site.h"

// The native files in a package's folder.
namespace gpuvet {

// Its name up to the first dot.
std::string stem_of(const std::string& file);

// The libraries and extension modules at or below `location`.
text::Strings native_files_below(const Host& host, const std::string& location);
// Those of them that are extension modules for this Python.
text::Strings native_modules_below(const Site& site, const std::string& location);

// Where a repaired wheel keeps the DLLs that it carries. `top_folder` is the package's folder in
// site-packages, and `module_file` one of its native files.
text::Strings carried_dll_folders(const Site& site, const std::string& top_folder,
                                  const std::string& module_file);
// The native files below `top_folder`, and in those folders.
text::Strings files_in_package(const Site& site, const std::string& top_folder,
                               const std::string& module_file);

// Those of that name in the environment's packages. "_C.pyd" also means _C.cp311-win_amd64.pyd.
text::Strings installed_files_named(const Site& site, const std::string& name);

}  // namespace gpuvet
