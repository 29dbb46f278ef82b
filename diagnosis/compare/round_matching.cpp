#include "diagnosis/compare/round_matching.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/statistics.h"
#include "diagnosis/compare/run_speed.h"

namespace gpuvet::statistics {
namespace {

// More add little, as the rounds of a run share some luck, and each meets all of the other run.
constexpr std::size_t most_rounds = 160;
// About the noise of a round's state. Two rounds this far apart have a sixteenth of the weight.
constexpr double near_state = 0.05;

struct Weighted {
  double value;
  double weight;
};

// The mean of the values from one share of the weight to another. The weights add up to one.
double mean_between(std::vector<Weighted>& values, double from, double to) {
  std::ranges::sort(values, {}, &Weighted::value);
  double below = 0;
  double sum = 0;
  for (const auto& [value, weight] : values) {
    sum += value * std::max(std::min(below + weight, to) - std::max(below, from), 0.0);
    below += weight;
  }
  return sum / (to - from);
}

// It never reaches zero, so runs that share no state are matched by their nearest rounds. An
// interrupted control makes its round look like another state, so the rounds around it must agree.
double closeness(const RoundState& first, const RoundState& second) {
  const double own = squared(second.distance - first.distance) + squared(second.load - first.load);
  const double lasting = squared(second.lasting_distance - first.lasting_distance) +
                         squared(second.lasting_load - first.lasting_load);
  return 1 / squared(squared(1 + std::max(own, lasting) / squared(near_state)));
}

double median_around(const std::vector<RoundState>& states, std::size_t middle,
                     double RoundState::* figure) {
  const std::size_t count = std::min<std::size_t>(7, states.size());
  // As many at the ends of a run, where fewer would be easier to outvote.
  const std::size_t first = std::min(middle - std::min(middle, count / 2), states.size() - count);
  std::vector<double> around;
  for (const RoundState& state : std::span(states).subspan(first, count))
    around.push_back(state.*figure);
  return median(std::move(around));
}

double sum_of_squares(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += squared(value);
  return sum;
}

}  // namespace

std::vector<RoundState> round_states(const Measurement& measured, double team_share) {
  std::vector<RoundState> states;
  const double work = log_work_of(measured);
  const std::size_t count = std::min(measured.rounds.size(), most_rounds);
  for (std::size_t i = 0; i < count; ++i) {
    const Round& round = measured.rounds[i * measured.rounds.size() / count];
    const double large = std::log(round.large_control_seconds.value_or(0));
    const double distance = std::log(round.team_control_seconds.value_or(0)) - large;
    const double control = large + team_share * distance;
    const RoundState state{work - std::log(round.seconds) + control, distance,
                           control - std::log(round.clock_control_seconds.value_or(0))};
    if (std::isfinite(state.ratio + state.load)) states.push_back(state);
  }
  for (std::size_t i = 0; i < states.size(); ++i) {
    states[i].lasting_distance = median_around(states, i, &RoundState::distance);
    states[i].lasting_load = median_around(states, i, &RoundState::load);
  }
  return states;
}

std::optional<double> distance_beside(const Measurement& row, std::span<const Measurement> all) {
  if (row.threads <= 1) return std::nullopt;
  double sum = 0;
  int count = 0;
  for (std::size_t i = 0; i < std::min(row.rounds.size(), most_rounds); ++i) {
    std::vector<double> distances;
    for (const Measurement& other : all) {
      if (other.threads != row.threads || i >= other.rounds.size()) continue;
      const Round& round = other.rounds[i];
      if (round.team_control_seconds > 0 && round.large_control_seconds > 0)
        distances.push_back(std::log(*round.team_control_seconds) -
                            std::log(*round.large_control_seconds));
    }
    if (distances.empty()) continue;
    sum += median(std::move(distances));
    ++count;
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
}

Match match_rounds(std::span<const RoundState> first, std::span<const RoundState> second) {
  double total = 0;
  for (const RoundState& one : first) {
    for (const RoundState& other : second) total += closeness(one, other);
  }
  Match match;
  std::vector<Weighted> shifts;
  shifts.reserve(first.size() * second.size());
  std::vector<double> weights(first.size() + second.size());  // Of each round.
  for (std::size_t i = 0; i < first.size(); ++i) {
    for (std::size_t j = 0; j < second.size(); ++j) {
      const double weight = closeness(first[i], second[j]) / total;
      shifts.push_back({second[j].ratio - first[i].ratio, weight});
      weights[i] += weight;
      weights[first.size() + j] += weight;
      match.distance += weight * (second[j].distance - first[i].distance);
      match.load += weight * (second[j].load - first[i].load);
    }
  }
  match.rounds = 2 / sum_of_squares(weights);
  match.shift = mean_between(shifts, 0.2, 0.8);
  for (Weighted& shift : shifts) shift.value = std::abs(shift.value - match.shift);
  match.deviation = median_to_deviation * mean_between(shifts, 0.49, 0.51) / std::numbers::sqrt2;
  return match;
}

}  // namespace gpuvet::statistics
