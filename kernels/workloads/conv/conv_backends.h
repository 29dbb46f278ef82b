#pragma once

#include "kernels/engine.h"

namespace gpuvet {

// These two unfold each image into a matrix, and multiply that.
Result<Engine> open_builtin_conv(const BackendRequest& request);
Result<Engine> open_openblas_conv(const BackendRequest& request);

Result<Engine> open_onednn_conv(const BackendRequest& request);
Result<Engine> open_cudnn_conv(const BackendRequest& request);

}  // namespace gpuvet
