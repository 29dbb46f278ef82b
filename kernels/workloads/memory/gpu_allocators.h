#pragma once

#include "kernels/backends/cuda/basic_kernels.h"
#include "kernels/workloads/memory/trace.h"

namespace gpuvet::cuda {

// Each replays the trace on one of the driver's allocators. `gpu` must outlive the operation.
Result<Prepared> device_churn(const BasicKernels& gpu, const BackendRequest& request,
                              AllocationTrace trace);
Result<Prepared> pool_churn(const BasicKernels& gpu, const BackendRequest& request,
                            AllocationTrace trace);
Result<Prepared> pinned_churn(const BasicKernels& gpu, const BackendRequest& request,
                              AllocationTrace trace);

}  // namespace gpuvet::cuda
