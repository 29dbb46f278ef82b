#include "harness/bench/spare_time.h"

#include <gtest/gtest.h>

#include <cmath>

namespace gpuvet::spare_time_test {
namespace {

// The machine's own speed swings widely, and the row strays from its control by `noise`.
Measurement large_row(double noise) {
  Measurement row;
  for (int round = 0; round < 60; ++round) {
    const double control = 0.01 * (1.3 + 0.3 * std::cos(round));
    row.rounds.push_back(
        {.seconds = control * (1 + noise * std::sin(round)), .team_control_seconds = control});
  }
  return row;
}

TEST(SpareTime, GoesToALargeRowAndAllOfItToANoisyOne) {
  const Measurement small{.rounds = {{.seconds = 0.001, .control_seconds = 0.0001}}};
  EXPECT_EQ(spare_share_for({small}), 0);
  EXPECT_EQ(spare_share_for({small, large_row(0.01)}), 0.5);
  EXPECT_EQ(spare_share_for({large_row(0.05), large_row(0.01)}), 1);
}

}  // namespace
}  // namespace gpuvet::spare_time_test
