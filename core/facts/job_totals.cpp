#include "core/facts/job_totals.h"

#include <utility>

#include "core/facts/timeline.h"

namespace gpuvet {

JobTotals totals_of(const Watch& watch) {
  const JobSample whole = merged(watch.timeline, 0);
  JobTotals totals{.cpu_cores = whole.cpu_cores,
                   .device_share = whole.device_share,
                   .peak_memory_bytes = whole.gpu_memory_bytes};
  std::vector<JobSample> with_context;
  double before = 0;
  for (JobSample sample : watch.timeline) {
    const double seconds = sample.at - std::exchange(before, sample.at);
    if (sample.context) totals.heard_seconds += seconds;
    if (sample.context != true) continue;
    if (sample.gpu_share) totals.measured_seconds += seconds;
    sample.at = totals.context_seconds += seconds;
    with_context.push_back(sample);
  }
  totals.with_context = merged(with_context, 0);
  return totals;
}

}  // namespace gpuvet
