#pragma once

#include "kernels/engine.h"

namespace gpuvet {

// The GPU's GEMM backends.

// sgemm.cu, which needs only the driver.
Result<Engine> open_builtin_gpu(const BackendRequest& request);

// cuBLAS 10 to 13. Its f32 is true FP32 unless a variable overrides that, so the worker must be
// started without `precision_variables`.
Result<Engine> open_cublas(const BackendRequest& request);

inline constexpr const char* precision_variables[] = {
    "NVIDIA_TF32_OVERRIDE", "CUBLAS_EMULATE_SINGLE_PRECISION", "CUBLAS_EMULATE_DOUBLE_PRECISION"};

}  // namespace gpuvet
