#pragma once

// A convolution is linear in each input. So weighted sums of blocks of the output are themselves
// a convolution, of weighted sums of blocks of the inputs, and a much smaller one.

#include <cstdint>
#include <vector>

#include "kernels/common/tensor.h"
#include "kernels/workloads/conv/contraction.h"

namespace gpuvet {

// Cuts an axis into blocks, and weights each index.
struct AxisFold {
  static constexpr double min_weight = 96;

  AxisFold(std::int64_t axis_length, std::int64_t block_length, std::uint64_t seed);
  std::int64_t blocks() const { return (length + block - 1) / block; }

  std::int64_t length;
  std::int64_t block;
  std::vector<double> weights;
};

struct Folding {
  explicit Folding(const Conv& original);

  // The weighted sums of a tensor of `conv`, laid out as that tensor of `folded` would be.
  std::vector<double> fold(const Tensor& tensor, ConvRole role) const;

  Conv conv;
  AxisFold i;
  AxisFold j;
  Conv folded;
};

}  // namespace gpuvet
