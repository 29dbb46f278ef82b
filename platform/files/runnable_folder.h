#pragma once

#include <string>

namespace gpuvet {

// `usual`, unless programs cannot be loaded from there and another place for temporary files
// allows it. Triton and others load what they compile.
std::string runnable_temporary_place(const std::string& usual);

}  // namespace gpuvet
