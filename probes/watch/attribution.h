#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/facts/watch.h"
#include "platform/hardware/gpu_activity.h"
#include "platform/hardware/gpu_counters.h"

namespace gpuvet {

// What the machine's GPUs were doing at one time. A source that was not heard is absent.
struct GpuReading {
  std::optional<std::vector<GpuActivity>> gpus;
  std::optional<std::vector<GpuCounter>> counters;
};

// The part of a reading that is one job's.
struct JobShare {
  JobSample sample;  // Only its GPU figures are set.
  std::vector<JobGpu> gpus;
  std::vector<Throttle> throttles;
  std::string source;  // Of the share of GPU time.
};

JobShare attribute_to_job(const GpuReading& reading, const std::set<std::int64_t>& job);

}  // namespace gpuvet
