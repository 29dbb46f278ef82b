#pragma once

#include <vector>

#include "core/facts/framework.h"
#include "probes/site.h"

// What compiling needs, looked for as each package does. A tool that cannot be looked for from
// here, such as Visual Studio for another machine's files, is left out.
namespace gpuvet {

std::vector<CompileTool> triton_tools(const Site& site, const Framework& triton);
// Those of PyTorch's and Paddle's utils.cpp_extension: nvcc and the C++ compiler.
std::vector<CompileTool> extension_tools(const Site& site);
std::vector<CompileTool> deepspeed_tools(const Site& site);

}  // namespace gpuvet
