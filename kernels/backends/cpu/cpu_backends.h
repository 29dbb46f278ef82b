#pragma once

#include "kernels/engine.h"

namespace gpuvet {

// The CPU's GEMM backends.
Result<Engine> open_builtin_cpu(const BackendRequest& request);
// oneDNN has no call that sets its threads: OMP_NUM_THREADS must hold the request's number.
Result<Engine> open_onednn(const BackendRequest& request);
Result<Engine> open_openblas(const BackendRequest& request);

}  // namespace gpuvet
