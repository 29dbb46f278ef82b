#pragma once

#include <cstdint>

namespace gpuvet {

// The physical memory that this process holds. Zero where the system does not say.
std::uint64_t own_resident_bytes();

}  // namespace gpuvet
