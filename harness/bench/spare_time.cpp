#include "harness/bench/spare_time.h"

#include <algorithm>

#include "harness/bench/timing/sampling.h"

namespace gpuvet {
namespace {

constexpr double steady_seconds = 15;
constexpr double noisy_seconds = 30;
constexpr double waiting_seconds = 50;  // The run still ends within a minute.

// Well below the luck that `compare` allows a run, so that more rounds would gain nothing.
constexpr double steady_noise = 0.003;

// A host can keep a guest's cores on different chiplets for a whole run, which then has no round
// to set against those of a run on one. More cores than a chiplet has are always apart.
bool waits_for_close_cores(const Measurement& row) {
  constexpr int chiplet_cores = 8;
  constexpr double close_team_time = 1.05;  // Over the large control's.
  constexpr int rounds_for_each_close = 10;
  if (row.threads <= 1 || row.threads > chiplet_cores) return false;
  const auto close = std::ranges::count_if(row.rounds, [](const Round& round) {
    return round.team_control_seconds < close_team_time * round.large_control_seconds.value_or(0);
  });
  return close * rounds_for_each_close < std::ssize(row.rounds);
}

double spare_seconds_of(const Measurement& row, bool cores_are_virtual) {
  std::vector<double> ratios;
  for (const Round& round : row.rounds) {
    if (round.team_control_seconds) ratios.push_back(round.seconds / *round.team_control_seconds);
  }
  if (ratios.empty()) return 0;
  if (cores_are_virtual && waits_for_close_cores(row)) return waiting_seconds;
  return noise_of_median(ratios) < steady_noise ? steady_seconds : noisy_seconds;
}

}  // namespace

double spare_seconds_for(const std::vector<Measurement>& rows, bool cores_are_virtual) {
  double seconds = 0;
  for (const Measurement& row : rows)
    seconds = std::max(seconds, spare_seconds_of(row, cores_are_virtual));
  return seconds;
}

}  // namespace gpuvet
