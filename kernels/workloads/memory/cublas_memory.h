#pragma once

#include "kernels/engine.h"

namespace gpuvet::cuda {

// One operation makes a cuBLAS handle, multiplies small matrices with it, and destroys it. Its
// figures tell how that goes when memory is short.
Result<Engine> open_cublas_memory(const BackendRequest& request);

}  // namespace gpuvet::cuda
