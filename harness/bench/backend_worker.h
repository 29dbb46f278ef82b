#pragma once

#include <optional>
#include <string_view>

#include "core/base/result.h"
#include "core/facts/measurement.h"
#include "kernels/task.h"

namespace gpuvet {

inline constexpr std::string_view backend_worker_name = "backend";
inline constexpr std::string_view roof_worker_name = "roof";
inline constexpr std::string_view heartbeat_message = "null";

// A driver for many GPUs is slow to start, and a cuBLAS that predates the GPU compiles its PTX.
inline constexpr double start_up_timeouts = 5;

GPUVET_ENUM(BenchStage, loading, starting, measuring)

// Each replaces the one before for its task, so the last says how far a worker got before it died.
struct BenchReport {
  BenchStage stage = BenchStage::loading;
  int index = 0;  // Of the task, in the request.
  Task task;
  Measurement row;
  GPUVET_FIELDS(stage, index, task, row)
};

struct RoofReport {
  Roof roof;
  std::string error;
  std::optional<MeasurementFault> fault;  // Without one, an error only leaves the roofs unknown.
  std::optional<double> others_busy;
  GPUVET_FIELDS(roof, error, fault, others_busy)
};

// Both take a BenchRequest. The first sends BenchReports and heartbeats, the second a RoofReport.
Status backend_worker(std::string_view request);
Status roof_worker(std::string_view request);

}  // namespace gpuvet
