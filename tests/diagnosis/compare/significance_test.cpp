#include "diagnosis/compare/significance.h"

#include <gmock/gmock.h>

#include <array>
#include <limits>
#include <numeric>

#include "core/base/statistics.h"
#include "diagnosis/compare/trend_step.h"
#include "tests/diagnosis/compare/compare_samples.h"

namespace gpuvet::statistics {
namespace {

Contrast contrast_of(const Measurement& before, const Measurement& after) {
  const std::array speeds{speed_of(before), speed_of(after)};
  const std::array runs{speeds.data(), &speeds[1]};
  return contrast(group_of(std::span(runs).first(1)), group_of(std::span(runs).last(1)));
}

Judgement judged(const Measurement& before, const Measurement& after, double threshold = 0.05) {
  const Contrast both = contrast_of(before, after);
  return judge(both, threshold, corrected_level({both.chance()}));
}

// How often each verdict comes in 400 pairs.
std::map<Change, int> verdicts(RowMaker maker, double speed, double machine = 1,
                               Device device = Device::cpu) {
  std::map<Change, int> counts;
  for (int pair = 0; pair < 400; ++pair) {
    const Measurement before = maker.row(1, 1, device);
    ++counts[judged(before, maker.row(speed, machine, device)).verdict];
  }
  return counts;
}

RowMaker shared_machine(unsigned seed) {
  RowMaker maker(seed);
  maker.round_noise = 0.02;
  maker.mood = 0.05;
  maker.run_luck = 0.04;
  return maker;
}

TEST(Statistics, StudentsTailMatchesTheTables) {
  EXPECT_NEAR(t_tail(12.706, 1), 0.05, 1e-5);
  EXPECT_NEAR(t_tail(-4.303, 2), 0.05, 1e-4);
  EXPECT_NEAR(t_tail(4.032, 5), 0.01, 1e-5);
  EXPECT_NEAR(t_tail(3.850, 20), 0.001, 1e-5);
  EXPECT_EQ(t_tail(0, 7), 1);
}

TEST(Statistics, OneWildRoundInFiveMovesNeitherCentreNorSpread) {
  EXPECT_EQ(median({3, 1, 1000, 2, 4}), 3);
  EXPECT_EQ(median({4, 1, 2, 3}), 2.5);
  EXPECT_EQ(robust_spread(std::array{1.0, 2.0, 3.0, 4.0, 1e3}),
            robust_spread(std::array{1.0, 2.0, 3.0, 4.0, 1e9}));
}

TEST(Statistics, TheSpreadOfManyRoundsShowsTheirDrift) {
  std::vector<double> rounds(100);
  std::iota(rounds.begin(), rounds.end(), 0);
  EXPECT_NEAR(robust_spread(rounds), 31, 4);
}

TEST(Statistics, TheLevelFallsWithTheRowsAndRisesWithTheFindings) {
  std::vector<double> chances(100, 0.5);
  const double alone = corrected_level({0.5});
  EXPECT_DOUBLE_EQ(corrected_level(chances), alone / 100);
  std::fill_n(chances.begin(), 20, alone / 10);
  EXPECT_DOUBLE_EQ(corrected_level(chances), alone / 5);
}

TEST(Statistics, IdenticalRunsRaiseUnderOneAlarmInTwentyAtAnyNoise) {
  for (const double noise : {0.005, 0.02, 0.05, 0.2}) {
    RowMaker maker = shared_machine(1);
    maker.round_noise = noise;
    auto counts = verdicts(maker, 1);
    EXPECT_LT(counts[Change::slower] + counts[Change::faster], 20) << noise;
  }
}

TEST(Statistics, AHundredRowsRaiseNoMoreAlarmsThanOne) {
  RowMaker maker = shared_machine(2);
  maker.round_noise = 0.05;
  int alarms = 0;
  for (int pair = 0; pair < 100; ++pair) {
    std::vector<Contrast> rows;
    std::vector<double> chances;
    for (int row = 0; row < 100; ++row) {
      const Measurement before = maker.row();
      chances.push_back(rows.emplace_back(contrast_of(before, maker.row())).chance());
    }
    const double level = corrected_level(chances);
    alarms += std::ranges::any_of(rows, [level](const Contrast& row) {
      const Change verdict = verdict_on(row, 0.05, level);
      return verdict == Change::slower || verdict == Change::faster;
    });
  }
  EXPECT_LE(alarms, 5);
}

TEST(Statistics, FifteenPercentIsCaughtNineTimesInTenOnASharedMachine) {
  EXPECT_GE(verdicts(shared_machine(3), 0.85)[Change::slower], 360);
}

TEST(Statistics, ARealChangeIsNotCalledTheSame) {
  for (const double noise : {0.005, 0.03, 0.1}) {
    RowMaker maker(4);
    maker.round_noise = noise;
    EXPECT_LE(verdicts(maker, 0.9)[Change::same], 4) << noise;
  }
}

TEST(Statistics, QuietRunsAreTheSameAndWildOnesInconclusive) {
  RowMaker maker(5);
  EXPECT_GE(verdicts(maker, 1)[Change::same], 360);
  maker.round_noise = 0.2;
  EXPECT_GE(verdicts(maker, 1)[Change::inconclusive], 360);
}

TEST(Statistics, AChangeBelowTheThresholdIsNoRegression) {
  RowMaker maker(6);
  maker.round_noise = 0.001;
  const Measurement before = maker.row(1, 1, Device::gpu);
  const Measurement after = maker.row(0.92, 1, Device::gpu);
  EXPECT_EQ(judged(before, after, 0.05).verdict, Change::slower);
  EXPECT_EQ(judged(before, after, 0.15).verdict, Change::same);
}

TEST(Statistics, TheControlDoesNotHideWhatSlowsEverything) {
  RowMaker maker(7);
  const Measurement before = maker.row(1, 1, Device::gpu);
  const Judgement device = judged(before, maker.row(1, 0.9, Device::gpu));
  EXPECT_EQ(device.verdict, Change::slower);
  EXPECT_EQ(device.moved, Moved::rate);
  EXPECT_EQ(judged(before, maker.row(0.9, 1, Device::gpu)).moved, Moved::both);
  // A CPU is shared with the rest of the machine, so it takes more.
  EXPECT_EQ(verdicts(maker, 1, 0.9)[Change::inconclusive], 400);
  EXPECT_EQ(verdicts(maker, 1, 0.6)[Change::slower], 400);
}

TEST(Statistics, ARowWhoseRateRoseIsNotSlower) {
  RowMaker maker(15);
  maker.round_noise = 0.002;
  const Measurement before = maker.row();
  EXPECT_EQ(judged(before, maker.row(0.85, 1.3)).verdict, Change::inconclusive);
  EXPECT_EQ(judged(before, maker.row(0.85, 1.2)).verdict, Change::slower);
}

TEST(Statistics, AFasterControlAloneIsNoRegression) {
  EXPECT_EQ(verdicts(RowMaker(8), 1 / 1.3, 1.3, Device::gpu)[Change::slower], 0);
}

TEST(Statistics, SwappingTheRunsMirrorsTheContrast) {
  RowMaker maker = shared_machine(9);
  for (int pair = 0; pair < 50; ++pair) {
    const Measurement first = maker.row();
    const Measurement second = maker.row(0.9);
    EXPECT_DOUBLE_EQ(contrast_of(first, second).rate.size, -contrast_of(second, first).rate.size);
    EXPECT_NEAR(contrast_of(first, second).chance(), contrast_of(second, first).chance(), 1e-12);
  }
}

TEST(Statistics, WithoutRoundsOnlyALargeChangeCounts) {
  RowMaker maker(10);
  const auto released = [&maker](double speed) {
    Measurement row = maker.row(speed);
    row.rounds.clear();
    return row;
  };
  const Measurement before = released(1);
  EXPECT_EQ(judged(before, released(1)).verdict, Change::inconclusive);
  EXPECT_EQ(judged(before, released(0.8)).verdict, Change::inconclusive);
  EXPECT_EQ(judged(before, released(0.5)).verdict, Change::slower);
}

TEST(Statistics, DisturbedRoundsMoveNoCpuRowButDoMoveAGpuRow) {
  for (const Device device : {Device::cpu, Device::gpu}) {
    RowMaker maker(13);
    maker.round_noise = 0.001;
    const Measurement before = maker.row(1, 1, device);
    Measurement after = maker.row(0.8, 1, device);
    after.samples[0] = after.samples[1] = after.rounds[0].seconds = after.rounds[1].seconds =
        *before.seconds;
    EXPECT_NEAR(contrast_of(before, after).rate.size, device == Device::cpu ? 0 : std::log(0.8),
                0.01);
  }
}

TEST(Statistics, ABusyCpuLeavesDoubtOnlyAboutTheSlowerRun) {
  RowMaker maker(14);
  Measurement before = maker.row();
  Measurement after = maker.row(0.6);
  before.conditions = {.others_busy = 0.5};
  EXPECT_EQ(judged(before, after).verdict, Change::slower);
  after.conditions = before.conditions;
  EXPECT_EQ(judged(before, after).verdict, Change::inconclusive);
}

TEST(Statistics, RoundsThatAreNoTimesAreLeftOut) {
  Measurement row = RowMaker(11).row();
  row.rounds.push_back({0, 1});
  row.rounds.push_back({std::numeric_limits<double>::infinity(), -1});
  EXPECT_EQ(speed_of(row).rate.rounds, 5);
}

TEST(Statistics, AQuietRowBorrowsTheNoiseOfItsLike) {
  std::array<Speed, 3> speeds{Speed{{0, 0.001, 5, 4}}, Speed{{0, 0.05, 5, 4}},
                              Speed{{0, 0.2, 5, 4}}};
  pool_noise(std::array{speeds.data(), &speeds[1], &speeds[2]});
  EXPECT_GT(speeds[0].rate.spread, 0.02);
  EXPECT_EQ(speeds[2].rate.spread, 0.2);
}

TEST(Statistics, TheLatestStepIsFoundBehindALargerOne) {
  RowMaker maker(12);
  std::vector<Speed> speeds;
  speeds.reserve(60);
  for (int run = 0; run < 60; ++run) {
    speeds.push_back(speed_of(maker.row(run < 20 ? 0.5 : run < 55 ? 1 : 0.85)));
  }
  std::vector<const Speed*> series;
  series.reserve(speeds.size());
  for (const Speed& speed : speeds) series.push_back(&speed);
  const Step step = latest_step(series, 0.05);
  EXPECT_EQ(step.start, 20);
  EXPECT_EQ(step.step, 55);
  EXPECT_NEAR(step.contrast.rate.size, std::log(0.85), 0.02);
}

}  // namespace
}  // namespace gpuvet::statistics
