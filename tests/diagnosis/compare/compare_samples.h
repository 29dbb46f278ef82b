#pragma once

#include <algorithm>
#include <cmath>
#include <random>

#include "core/facts/measurement.h"

namespace gpuvet {

// Makes up timed rows with known noise. Its numbers are the same with every standard library.
class RowMaker {
 public:
  explicit RowMaker(unsigned seed) : engine_(seed) {}

  double round_noise = 0.01;  // Of the row alone.
  double mood = 0;            // Of a round, in the row and its control alike.
  double run_luck = 0;        // Of all rounds, in the row and its control alike.

  // `speed` is the library's, and `machine` also the control's.
  Measurement row(double speed = 1, double machine = 1, Device device = Device::cpu) {
    Measurement made{.backend = device == Device::cpu ? "openblas" : "cublas",
                     .verified = true,
                     .outcome = Outcome::passed,
                     .shape = "512x512x512",
                     .device = device};
    (device == Device::cpu ? made.threads : made.device_index) = device == Device::cpu ? 2 : 0;
    machine *= factor(run_luck);
    for (int round = 0; round < 5; ++round) {
      const double control = 1e-4 / machine / factor(mood);
      made.samples.push_back(100 * control / speed / factor(round_noise));
      // A row that shares all of its control's moods keeps pace with it, as a GEMM does.
      made.rounds.push_back({made.samples.back(), 1.8 * control});
    }
    std::ranges::sort(made.samples);
    made.seconds = made.samples[2];
    made.rate = 1 / *made.seconds;
    return made;
  }

 private:
  double uniform() { return (static_cast<double>(engine_()) + 0.5) / 4294967296.0; }
  double factor(double spread) {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return std::exp(spread * radius * std::cos(6.283185307179586 * uniform()));
  }

  std::mt19937 engine_;
};

}  // namespace gpuvet
