#pragma once

#include <span>

#include "diagnosis/compare/significance.h"

// Finds where a row's speed changed in a series of runs.
namespace gpuvet::statistics {

// The runs from `start` to `step` were at one level, and those from `step` on are at the next.
struct Step {
  std::size_t start = 0;
  std::size_t step = 0;
  Contrast contrast;
};

// The latest step of at least `threshold`, or else the likeliest one. There are two runs or more.
Step latest_step(std::span<const Speed* const> series, double threshold);

}  // namespace gpuvet::statistics
