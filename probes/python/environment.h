#pragma once

#include "core/base/result.h"
#include "core/facts/python.h"
#include "platform/host.h"
#include "probes/python/interpreter.h"

namespace gpuvet {

// Reads an environment from its files, without running its interpreter.
Result<PythonEnvironment> read_environment(const Host& host, const Interpreter& interpreter);
// The same without its packages, which is quicker.
Result<PythonEnvironment> read_layout(const Host& host, const Interpreter& interpreter);

}  // namespace gpuvet
