#pragma once

#include <array>

#include "kernels/common/tensor.h"
#include "kernels/engine.h"
#include "kernels/workloads/conv/shape.h"

namespace gpuvet {

enum class ConvArithmetic {
  direct,       // Adds up the products, in any order.
  transformed,  // Winograd or FFT, which round even where the inputs are integers.
};

// The three tensors of one convolution. Copies share their memory.
struct ConvTensors {
  static Result<ConvTensors> allocate(const Conv& conv);

  // Seeds the two inputs, and fills the output with NaN.
  void fill(Inputs kind, std::uint64_t seed);
  const Tensor& operator[](ConvRole role) const { return by_role[static_cast<int>(role)]; }
  const Tensor& output() const { return (*this)[conv.output()]; }

  Conv conv;
  ConvArithmetic arithmetic = ConvArithmetic::direct;
  Inputs inputs = Inputs::random;
  double typical_output = 0;  // The root mean square that these inputs give, away from the edges.
  std::array<Tensor, 3> by_role;
};

}  // namespace gpuvet
