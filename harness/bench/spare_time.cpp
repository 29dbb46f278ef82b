#include "harness/bench/spare_time.h"

#include <algorithm>

#include "harness/bench/timing/sampling.h"

namespace gpuvet {
namespace {

// Well below the luck that `compare` allows a run, so that more rounds would gain nothing.
constexpr double steady_noise = 0.003;

}  // namespace

double spare_share_for(const std::vector<Measurement>& rows) {
  double share = 0;
  for (const Measurement& row : rows) {
    std::vector<double> ratios;
    for (const Round& round : row.rounds) {
      if (round.team_control_seconds) ratios.push_back(round.seconds / *round.team_control_seconds);
    }
    if (!ratios.empty()) share = std::max(share, noise_of_median(ratios) < steady_noise ? 0.5 : 1);
  }
  return share;
}

}  // namespace gpuvet
