#pragma once

#include "kernels/backends/cpu/onednn/onednn_primitive.h"
#include "kernels/workloads/gemm/matrices.h"

namespace gpuvet {

// A GEMM by the matmul primitive, which is how oneDNN offers the half types. It also takes f32.
Result<Prepared> prepare_onednn_matmul(const onednn::Library& library,
                                       const GemmMatrices& matrices);

}  // namespace gpuvet
