#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/base/result.h"
#include "core/facts/machine.h"
#include "probes/watch/attribution.h"

namespace gpuvet {

// The time to the next sample: short at first, so that a short job is seen too.
double sample_interval(double elapsed_seconds);

// The latest readings of workers that run until gpuvet ends. Nothing here ever waits for one.
class GpuFeed {
 public:
  struct State {
    GpuReading reading;
    std::vector<JobGpu> gpus;
    bool simulated = false;
    std::string trouble;
  };

  // `nvml` is that library's path.
  GpuFeed(const std::string& nvml, Os os, double timeout_seconds);

  State latest() const;

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

// The workers. The request is the library's path.
Status nvml_activity_worker(std::string_view path);
Status gpu_counters_worker(std::string_view path);

}  // namespace gpuvet
