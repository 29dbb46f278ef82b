#pragma once

#include <functional>

#include "kernels/engine.h"
#include "kernels/workloads/gemm/gemm.h"

namespace gpuvet {

// OpenBLAS under any of its namings, started with the request's threads.
struct OpenblasLibrary {
  template <class Real>
  using Gemm = std::function<void(const GemmShape& shape, const Real* a, const Real* b, Real* c)>;

  BackendDescription description;
  Gemm<float> sgemm;
  Gemm<double> dgemm;  // Empty in a build without it.
};

Result<OpenblasLibrary> open_openblas_library(const BackendRequest& request);

}  // namespace gpuvet
