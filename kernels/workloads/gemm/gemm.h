#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace gpuvet {

// C (m x n) = A (m x k) * B (k x n). All three are dense and row-major; a transposed A is stored
// as k x m, and a transposed B as n x k.
struct GemmShape {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  bool transpose_a = false;
  bool transpose_b = false;

  std::string str() const {
    return std::to_string(m) + "x" + std::to_string(n) + "x" + std::to_string(k);
  }
  double flops() const { return 2 * static_cast<double>(m * n) * static_cast<double>(k); }
  std::int64_t a_stride() const { return transpose_a ? m : k; }
  std::int64_t b_stride() const { return transpose_b ? k : n; }
};

struct GemmOperands {
  GemmShape shape;
  std::span<const float> a;
  std::span<const float> b;
  std::span<float> c;
};

}  // namespace gpuvet
