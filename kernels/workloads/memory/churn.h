#pragma once

#include <memory>

#include "kernels/workloads/memory/allocator.h"
#include "kernels/workloads/memory/trace.h"

namespace gpuvet {

// One operation is one replay of the trace. It is skipped if the trace needs too much memory.
Prepared churn(std::unique_ptr<Allocator> allocator, AllocationTrace trace);

}  // namespace gpuvet
