#pragma once

#include <string>

namespace gpuvet {

// "scikit-learn" for sklearn; empty for a module that is not in the table.
std::string usual_package_of(const std::string& module);
// The reverse, or else the package's own name as a module's.
std::string usual_module_of(const std::string& package);

}  // namespace gpuvet
