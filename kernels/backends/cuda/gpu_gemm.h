#pragma once

#include <functional>
#include <memory>

#include "kernels/backends/cuda/session.h"

namespace gpuvet::cuda {

// Row-major, in device memory. It may be some rows of a larger product.
struct DeviceOperands {
  const void* a;
  const void* b;
  void* c;
  int m;
  int n;
  int k;
  int a_stride;
  int b_stride;
  bool transpose_a;
  bool transpose_b;
};

// Queues one multiplication on the default stream, and does not wait.
using Enqueue = std::function<Status(const DeviceOperands&)>;

// The part that the GPU's GEMM backends share: the copies, the pieces, timing and verification.
Prepared gpu_gemm(std::shared_ptr<Session> session, const Task& task, Enqueue enqueue);

}  // namespace gpuvet::cuda
