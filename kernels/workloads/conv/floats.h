#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kernels/common/tensor.h"

namespace gpuvet {

// Reads a tensor of f32 or of a half type as floats, which hold them exactly. It is several times
// as fast as Tensor::read, which a check of 30 million elements needs.
class FloatReader {
 public:
  explicit FloatReader(const Tensor& tensor);

  float at(std::int64_t index) const {
    return of_half_ == nullptr ? static_cast<const float*>(data_)[index]
                               : of_half_[static_cast<const std::uint16_t*>(data_)[index]];
  }
  // The result lasts until the next call.
  const float* gather(std::int64_t first, std::int64_t stride, std::int64_t count);

 private:
  const void* data_;
  const float* of_half_ = nullptr;  // Each value of the type, by its bits.
  std::vector<float> buffer_;
};

// Written in fours, which compilers turn into vector instructions at any level.
template <class Sum>
void add_scaled(const float* values, Sum factor, std::int64_t count, Sum* sums) {
  std::int64_t at = 0;
  for (; at + 4 <= count; at += 4) {
    const std::array<Sum, 4> next{
        sums[at] + factor * values[at], sums[at + 1] + factor * values[at + 1],
        sums[at + 2] + factor * values[at + 2], sums[at + 3] + factor * values[at + 3]};
    sums[at] = next[0];
    sums[at + 1] = next[1];
    sums[at + 2] = next[2];
    sums[at + 3] = next[3];
  }
  for (; at < count; ++at) sums[at] += factor * values[at];
}

}  // namespace gpuvet
