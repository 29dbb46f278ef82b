#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/facts/measurement.h"

// One run's speed in one row, and the doubt about it. Speeds are natural logarithms, so a
// difference is a factor and a spread is a share.
namespace gpuvet::statistics {

// An assumption weighs as much as this many observations.
inline constexpr double prior_freedom = 4;
// The variance of a median over that of a mean.
inline constexpr double median_penalty = 1.4;
// A bell curve's standard deviation over its median distance from the centre.
inline constexpr double median_to_deviation = 1.4826;

inline double squared(double value) { return value * value; }
std::vector<double> distances_among(std::span<const double> values);
// A standard deviation that one wild value in five does not move.
double robust_spread(std::span<const double> values);

// One run's figure for one row, and how far another run's might lie from it.
struct Reading {
  double centre = 0;
  double spread = 0;   // Of the centre, as its rounds show it.
  int rounds = 0;      // Zero where the noise between runs is unknown.
  double freedom = 0;  // Of `spread`.
  double luck = 0;     // What all rounds of a run share, and so cannot show.
  double lag = 0;      // How far disturbance may have held it back. It never speeds one up.
};

// What a speed may owe to a state of the machine that the other run did not meet.
struct Unmatched {
  double distance = 0;  // Between the cores. This and `load` are in the ratio.
  double load = 0;
  double least_distance = 0;  // In the rate, which is that of the closest cores.
  double in_small_row = 0;    // In both, by the distance that the run's large rows met.

  Unmatched operator-(const Unmatched& other) const {
    return {distance - other.distance, load - other.load, least_distance - other.least_distance,
            in_small_row - other.in_small_row};
  }
};

struct Speed {
  Reading rate;
  std::optional<Reading> ratio;  // Over the control kernel's rate.
  double likeness = 0;           // From 0 to 1: how far what slows the control slows this row too.

  // The rest is known only against a large control.
  std::optional<double> clock;  // The cores' own speed, which other programs hardly touch.
  double swing = 0;             // From the row's fastest sample to its median one.
  Unmatched unmatched;
};

// `measured` has a positive rate. A GPU row counts by its median, a CPU row by its fastest sample.
Speed speed_of(const Measurement& measured);
// The same against the large controls, where the row has them. `team_share` is as in round_states.
std::optional<Speed> speed_by_large_control(const Measurement& measured, double team_share);
// Of the work in one operation.
double log_work_of(const Measurement& measured);
// Puts the noise among matched rounds in place of that among all, as far as there are enough.
void narrow_by_match(Reading& ratio, double deviation, double rounds);
// A few rounds can agree by chance, so quiet rows borrow from the noise of similar rows.
void pool_noise(std::span<Speed* const> similar);

}  // namespace gpuvet::statistics
