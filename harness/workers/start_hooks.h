#pragma once

#include <string>

#include "core/facts/python.h"
#include "platform/processes/process.h"

namespace gpuvet {

// The .pth file or sitecustomize.py in which this Python hangs or dies as it starts; empty if none.
std::string stuck_start_hook(const PythonEnvironment& python, const VariableChanges& variables,
                             double timeout_seconds);

}  // namespace gpuvet
