#pragma once

#include <string>

namespace gpuvet {

// A C++ symbol as it reads in source code: GCC's in full, and of MSVC's the name, unless it is a
// template's. Any other is returned as it is.
std::string readable_symbol(const std::string& symbol);

}  // namespace gpuvet
