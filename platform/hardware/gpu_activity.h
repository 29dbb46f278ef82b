#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/base/fields.h"
#include "core/facts/watch.h"

namespace gpuvet {

// A process with a context on a GPU.
struct GpuClient {
  std::int64_t pid = 0;
  std::optional<std::uint64_t> memory_bytes;
  bool computes = true;  // False for a graphics context.
  bool through_mps = false;
  GPUVET_FIELDS(pid, memory_bytes, computes, through_mps)
};

struct GpuShare {
  std::int64_t pid = 0;
  double share = 0;
  GPUVET_FIELDS(pid, share)
};

// What one GPU is doing. Whatever the driver would not tell is absent.
struct GpuActivity {
  JobGpu gpu;
  std::optional<std::vector<GpuClient>> clients;
  std::optional<std::vector<GpuShare>> shares;
  std::optional<double> device_share;
  std::vector<Throttle> throttles;
  GPUVET_FIELDS(gpu, clients, shares, device_share, throttles)
};

}  // namespace gpuvet
