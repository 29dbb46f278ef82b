#pragma once

#include <cstdint>

// The work behind a CPU round's `control_seconds`: a few SGEMMs that fit any L2 cache.
namespace gpuvet::cpu_control {

inline constexpr std::int64_t side = 96;
inline constexpr std::int64_t depth = 128;
inline constexpr int repeats = 4;
inline constexpr double gflop = 2e-9 * side * side * depth * repeats;

}  // namespace gpuvet::cpu_control
