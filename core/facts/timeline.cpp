#include "core/facts/timeline.h"

#include <fmt/core.h>

#include <algorithm>

namespace gpuvet {
namespace {

// Over the time for which `member` is known.
template <class Member>
std::optional<double> mean(std::span<const JobSample> samples, double start, Member member) {
  double sum = 0;
  double seconds = 0;
  for (const JobSample& sample : samples) {
    if (const std::optional<double> value = sample.*member) {
      sum += *value * (sample.at - start);
      seconds += sample.at - start;
    }
    start = sample.at;
  }
  return seconds > 0 ? std::optional(sum / seconds) : std::nullopt;
}

}  // namespace

JobSample merged(std::span<const JobSample> samples, double start) {
  JobSample all{.at = samples.empty() ? start : samples.back().at,
                .cpu_cores = mean(samples, start, &JobSample::cpu_cores).value_or(0),
                .cpu_wait_cores = mean(samples, start, &JobSample::cpu_wait_cores).value_or(0),
                .gpu_share = mean(samples, start, &JobSample::gpu_share),
                .device_share = mean(samples, start, &JobSample::device_share)};
  for (const JobSample& sample : samples) {
    all.context = std::max(all.context, sample.context);
    all.gpu_memory_bytes = std::max(all.gpu_memory_bytes, sample.gpu_memory_bytes);
    all.throttled = all.throttled || sample.throttled;
  }
  return all;
}

std::vector<JobSample> condensed(const std::vector<JobSample>& timeline, std::size_t count) {
  if (timeline.size() <= count) return timeline;
  const double width = timeline.back().at / static_cast<double>(count);
  std::vector<JobSample> fewer;
  for (auto first = timeline.begin(); first != timeline.end();) {
    const double end = width * static_cast<double>(fewer.size() + 1);
    auto last = first + 1;
    while (last != timeline.end() && (last->at <= end || fewer.size() + 1 >= count)) ++last;
    fewer.push_back(merged({first, last}, fewer.empty() ? 0 : fewer.back().at));
    first = last;
  }
  return fewer;
}

std::string duration(double seconds) {
  if (seconds < 180) return fmt::format("{:.1f} s", seconds);
  return seconds < 7200 ? fmt::format("{:.0f} min", seconds / 60)
                        : fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace gpuvet
