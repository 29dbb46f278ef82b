#pragma once

#include <cstdint>

// The work behind a CPU round's `control_seconds`: a few SGEMMs that fit any L2 cache.
namespace gpuvet::cpu_control {

// Raise it with any change to the built-in SGEMM's speed on this work, or to how it is run.
// `compare` sets no ratio to one version against a ratio to another.
inline constexpr int version = 3;

// Whole tiles of each kernel. The amount of work is part of the record's format.
inline constexpr std::int64_t rows = 72;
inline constexpr std::int64_t columns = 128;
inline constexpr std::int64_t depth = 128;
inline constexpr int repeats = 4;
inline constexpr double gflop = 2e-9 * rows * columns * depth * repeats;

// That behind its `large_control_seconds`: one SGEMM that goes through memory, as a large row does.
inline constexpr std::int64_t large_rows = 512;
inline constexpr std::int64_t large_side = 1024;
inline constexpr double large_gflop = 2e-9 * large_rows * large_side * large_side;

// `team_control_seconds` has the same work, done as a threaded BLAS does it: in steps of this
// depth, for which the cores write one panel together and wait for each other.
inline constexpr std::int64_t team_depth = 128;

// `clock_control_seconds` has this many multiplications, each of the result of the one before.
inline constexpr int clock_steps = 10000;

}  // namespace gpuvet::cpu_control
