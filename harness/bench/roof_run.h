#pragma once

#include <optional>

#include "harness/bench/planning/request.h"

namespace gpuvet {

// One device's roofs so far.
struct RoofRun {
  // One round, in a new worker.
  void visit(int round);

  BenchRequest request;
  Roof best;
  std::optional<double> latest_gflops;
  std::optional<double> others_busy;
  std::optional<Measurement> fault;  // A row for a kernel that was wrong, crashed or hung.
};

}  // namespace gpuvet
