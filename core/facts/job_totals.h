#pragma once

#include <cstdint>
#include <optional>

#include "core/facts/watch.h"

namespace gpuvet {

// A timeline in a few figures.
struct JobTotals {
  double cpu_cores = 0;
  double heard_seconds = 0;  // In which the driver said whether the job has a context.
  std::optional<double> device_share;
  std::optional<std::uint64_t> peak_memory_bytes;

  // These leave out the time without a context, such as that of imports.
  double context_seconds = 0;
  double measured_seconds = 0;  // In which the job's share of GPU time is known.
  JobSample with_context;       // Means.
};

JobTotals totals_of(const Watch& watch);

}  // namespace gpuvet
