#pragma once

#include "core/base/result.h"
#include "kernels/common/tensor.h"
#include "kernels/engine.h"
#include "kernels/workloads/gemm/gemm.h"

namespace gpuvet {

// Up to here, exact inputs exist and the checksums of their product are exact in a double.
inline constexpr std::int64_t max_gemm_side = std::int64_t{1} << 20;

// A GEMM task's sizes are M, N and K. Its variant is empty, or "NT", "TN" or "TT".
Task gemm_task(const GemmShape& shape, Dtype dtype, std::string label = "");
GemmShape gemm_shape(const Task& task);

// The three matrices of one GEMM. Copies share their memory.
struct GemmMatrices {
  static Result<GemmMatrices> allocate(const GemmShape& shape, Dtype dtype);

  // Seeds A and B, and fills C with NaN.
  void fill(Inputs kind, std::uint64_t seed);
  // Of f32 only.
  GemmOperands floats() const { return {shape, a.floats(), b.floats(), c.floats()}; }

  GemmShape shape;
  Inputs inputs = Inputs::random;
  Tensor a;
  Tensor b;
  Tensor c;
};

}  // namespace gpuvet
