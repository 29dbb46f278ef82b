#pragma once

#include <string>

#include "platform/processes/process.h"

namespace gpuvet {

// Frameworks write caches, reserve most of the GPU's memory and call home, unless told not to.
// Their files go to `scratch`, if that is not empty.
VariableChanges framework_variables(const std::string& scratch);

}  // namespace gpuvet
