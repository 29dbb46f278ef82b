#pragma once

#include "kernels/backends/cuda/context.h"

namespace gpuvet::cuda {

using Module = Owned<CUmod_st>;

// The driver compiles the PTX, which ends in a NUL, for this GPU.
Result<Module> load_module(const Api& api, const char* ptx);
Result<CUfunc_st*> find_kernel(const Api& api, const Module& module, const char* name);

}  // namespace gpuvet::cuda
