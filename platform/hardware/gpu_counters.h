#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/base/fields.h"
#include "core/base/result.h"

namespace gpuvet {

// One process on one GPU engine, or its memory on one adapter.
struct GpuCounter {
  std::int64_t pid = 0;
  std::string engine;  // Unique in the machine; empty for memory.
  double share = 0;
  std::uint64_t memory_bytes = 0;
  GPUVET_FIELDS(pid, engine, share, memory_bytes)
};

// Each call gives the shares since the one before, and leaves out what is zero.
using GpuCounterReader = std::function<Result<std::vector<GpuCounter>>()>;

// The performance counters behind Task Manager's GPU columns, through the pdh.dll at `library`.
// Windows only. Counter providers are foreign code, so only a worker may call this.
Result<GpuCounterReader> open_gpu_counters(const std::string& library);

}  // namespace gpuvet
