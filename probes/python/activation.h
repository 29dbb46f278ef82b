#pragma once

#include <map>
#include <string>

#include "core/facts/python.h"
#include "platform/host.h"

namespace gpuvet {

// Whether it is conda's, on a running machine, and this terminal has not activated it.
bool is_inactive_conda(const Host& host, const PythonEnvironment& python);

// The variables that its programs start with, beyond this terminal's: those of `conda activate`
// for an inactive environment, and those of a bundle's loader.
std::map<std::string, std::string> start_variables(const Host& host,
                                                   const PythonEnvironment& python);

}  // namespace gpuvet
