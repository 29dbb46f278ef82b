#include "harness/bench/spare_time.h"

#include <gtest/gtest.h>

#include <cmath>

namespace gpuvet::spare_time_test {
namespace {

// The machine's own speed swings widely, and the row strays from its control by `noise`. The cores
// are apart in the first `distant` of its 60 rounds.
Measurement large_row(double noise, int distant = 0, int threads = 2) {
  Measurement row{.threads = threads};
  for (int round = 0; round < 60; ++round) {
    const double control = 0.01 * (1.3 + 0.3 * std::cos(round));
    row.rounds.push_back({.seconds = control * (1 + noise * std::sin(round)),
                          .large_control_seconds = control / (round < distant ? 1.1 : 1.01),
                          .team_control_seconds = control});
  }
  return row;
}

TEST(SpareTime, GoesToALargeRowAndMoreOfItToANoisyOne) {
  const Measurement small{.threads = 2, .rounds = {{.seconds = 0.001, .control_seconds = 0.0001}}};
  for (const bool is_virtual : {false, true}) {
    EXPECT_EQ(spare_seconds_for({small}, is_virtual), 0);
    EXPECT_EQ(spare_seconds_for({small, large_row(0.01)}, is_virtual), 15);
    EXPECT_EQ(spare_seconds_for({large_row(0.05), large_row(0.01)}, is_virtual), 30);
  }
}

TEST(SpareTime, LastsUntilAGuestsCoresHaveBeenClose) {
  EXPECT_EQ(spare_seconds_for({large_row(0.01, 60)}, true), 50);
  EXPECT_EQ(spare_seconds_for({large_row(0.01, 58)}, true), 50);
  EXPECT_EQ(spare_seconds_for({large_row(0.01, 50)}, true), 15);
}

TEST(SpareTime, IsNotSpentOnCoresThatCannotComeCloser) {
  EXPECT_EQ(spare_seconds_for({large_row(0.01, 60)}, false), 15);
  EXPECT_EQ(spare_seconds_for({large_row(0.01, 60, 1)}, true), 15);
  EXPECT_EQ(spare_seconds_for({large_row(0.01, 60, 32)}, true), 15);
}

}  // namespace
}  // namespace gpuvet::spare_time_test
