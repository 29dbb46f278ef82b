#pragma once

// Test patterns. No two 64-bit words of one are equal, and two seeds differ in every word, so a
// word that is stale, misplaced or altered shows. kernels/backends/cuda/basic.cu makes the same
// ones.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "kernels/engine.h"

namespace gpuvet {

inline constexpr std::uint64_t mebibyte = std::uint64_t{1} << 20;

// Its size is a multiple of 16. It may lie on a GPU, where the host must not follow it.
using Region = std::span<std::byte>;

std::uint64_t pattern_word(std::uint64_t seed, std::uint64_t index);
Mismatch wrong_word(std::uint64_t seed, std::uint64_t index, std::uint64_t found);

// In host memory. `first` is the index of the region's first word in the pattern.
void write_pattern(Region region, std::uint64_t seed, std::uint64_t first = 0);
std::optional<Mismatch> check_pattern(Region region, std::uint64_t seed, std::uint64_t first = 0);

}  // namespace gpuvet
