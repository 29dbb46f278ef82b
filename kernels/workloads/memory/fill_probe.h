#pragma once

#include <vector>

#include "kernels/backends/cuda/basic_kernels.h"

namespace gpuvet::cuda {

// How far a probe may fill a GPU.
struct FillLimit {
  std::uint64_t bytes = 0;  // With the whole share it is more than the card has, to see a refusal.
  std::uint64_t untried_bytes = 0;  // Free, but outside the share.
};
FillLimit fill_limit(const Context& context, const BackendRequest& request);

// Fills the GPU that far with blocks, reads their patterns back, and times the reading of each.
Result<std::vector<Figure>> probe_fill(const BasicKernels& gpu, const BackendRequest& request);

}  // namespace gpuvet::cuda
