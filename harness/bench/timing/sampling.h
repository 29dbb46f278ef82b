#pragma once

#include <array>
#include <functional>
#include <vector>

#include "core/base/result.h"
#include "core/facts/measurement.h"

namespace gpuvet {

// A round of one batch: one operation's time by the backend's clock, and the controls after it.
using Sample = Round;

struct NamedControl {
  const char* name;
  Control seconds;
};
inline constexpr std::array<NamedControl, 4> sampled_controls{
    {{"control", &Sample::control_seconds},
     {"large control", &Sample::large_control_seconds},
     {"team control", &Sample::team_control_seconds},
     {"clock control", &Sample::clock_control_seconds}}};

struct Batch {
  Sample sample;
  double wall_seconds = 0;  // Of all its operations.
};

struct Sampling {
  double least_batch_seconds = 0;  // By the wall clock.
  int most_samples = 1;
  std::function<Result<Batch>(int operations)> run_batch;
  std::function<bool(const std::vector<Sample>&)> is_enough;  // Empty takes the most.
};

// Google Benchmark finds how many operations fill a batch, and repeats that batch.
Result<std::vector<Sample>> collect_samples(const Sampling& sampling);

// The standard error of the median, as a share of it. Outliers hardly move it.
double noise_of_median(const std::vector<double>& samples);

// More digits than these would only make a record longer.
double with_six_digits(double value);

}  // namespace gpuvet
