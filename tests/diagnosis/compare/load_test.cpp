// How a large CPU row is judged on a machine that it shares.

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "core/base/statistics.h"
#include "core/facts/control_work.h"
#include "diagnosis/compare/compare.h"

namespace gpuvet::compare::load_test {
namespace {

using testing::HasSubstr;
using testing::Not;

// Each figure is a factor on a time.
struct Mood {
  double load = 1;      // On the row and its controls.
  double distance = 1;  // Between the cores, which only the team control feels.
  double clock = 1;
  double row = 1;  // What this mood does to the row beyond its control.
};

struct Library {
  double time = 1;
  bool shares_panels = true;
};

// Twenty rounds in each mood.
Record record_of(const std::vector<Mood>& moods, const Library& library = {}) {
  Measurement row{.backend = "openblas", .verified = true, .outcome = Outcome::passed};
  row.threads = 2;
  for (const Mood& mood : moods) {
    const double large = 0.005 * mood.load * mood.clock;
    const double team = large * mood.distance;
    for (int round = 0; round < 20; ++round) {
      const double noise = 1 + 0.005 * std::sin(round);
      row.samples.push_back((library.shares_panels ? team : large) * library.time * mood.row *
                            noise);
      row.rounds.push_back({row.samples.back(), large / 100, large, team, 1e-5 * mood.clock});
    }
  }
  row.seconds = median(row.samples);
  row.rate = 2 * cpu_control::large_gflop / *row.seconds;
  Record record{.command = "bench"};
  record.measurements = {row};
  return record;
}

Record compared(const Record& before, const Record& after) {
  Record result;
  compare_runs({run_of(before, "a"), run_of(after, "b")}, 0.05, result);
  return result;
}

Change verdict_between(const Record& before, const Record& after) {
  return compared(before, after).comparisons.at(0).verdict;
}

Comparison trend_of(std::vector<Record> records) {
  std::vector<compare::Run> runs;
  for (Record& record : records) {
    record.machine = Machine{.id = "one"};
    record.created = "2025-01-01T00:00:" + std::to_string(10 + runs.size()) + "Z";
    runs.push_back(run_of(record, record.created));
  }
  Record trend;
  compare_runs(std::move(runs), 0.05, trend);
  EXPECT_EQ(trend.compared.value().mode, CompareMode::trend);
  return trend.comparisons.at(0);
}

Comparison trend_between(const Record& before, const Record& after) {
  std::vector<Record> records(8, before);
  records.insert(records.end(), 8, after);
  return trend_of(std::move(records));
}

// Of twenty machines, of which the first `changed` have `after`.
Change fleet_verdict(const Record& before, const Record& after, int changed) {
  constexpr int machines = 20;
  std::vector<compare::Run> runs;
  for (int index = 0; index < 2 * machines; ++index) {
    Record record = index >= machines && index < machines + changed ? after : before;
    record.machine = Machine{.id = std::to_string(index % machines)};
    runs.push_back(run_of(record, std::to_string(index)));
  }
  Record result;
  compare_sides(std::move(runs), machines, 0.05, result);
  return result.compared.value().verdict;
}

// As earlier releases saved it.
Record without_team(Record record) {
  for (Round& round : record.measurements[0].rounds)
    round.team_control_seconds = round.clock_control_seconds = std::nullopt;
  return record;
}

Record calm_then_loaded() { return record_of({{}, {.load = 1.3}, {.load = 1.3}}); }

TEST(Load, ThatBothRunsMetIsTakenOutAndNamed) {
  const Record result = compared(calm_then_loaded(), record_of({{.load = 1.2}, {.load = 1.3}}));
  const Comparison& row = result.comparisons.at(0);
  EXPECT_EQ(row.verdict, Change::same);
  EXPECT_NEAR(row.change, 0, 0.01);
  EXPECT_NEAR(*row.after / *row.before, 1 / 1.2, 0.01);
  EXPECT_THAT(result.verdict.summary, HasSubstr("the same within 5% but for passing load"));
  EXPECT_THAT(compared(calm_then_loaded(), calm_then_loaded()).verdict.summary,
              Not(HasSubstr("load")));
}

TEST(Load, DoesNotExplainALowerClock) {
  for (const double clock : {1.06, 1.2}) {
    const Record slower = record_of({{.clock = clock}, {.load = 1.3, .clock = clock}});
    EXPECT_NE(verdict_between(calm_then_loaded(), slower), Change::same) << clock;
    EXPECT_NE(verdict_between(slower, calm_then_loaded()), Change::same) << clock;
  }
}

TEST(Load, TheLossThatWouldShowIsAboveOneThatDidNot) {
  const Record result = compared(record_of({{}}), record_of({{.clock = 1.2}}));
  const Comparison& row = result.comparisons.at(0);
  ASSERT_EQ(row.verdict, Change::inconclusive);
  const std::string line = result.findings.at(0).evidence.back();
  EXPECT_GT(std::stod(line.substr(line.find("about ") + 6)), -100 * row.change) << line;
}

TEST(Load, ThatOnlyOneRunMetIsNotPassing) {
  EXPECT_NE(verdict_between(record_of({{}}), record_of({{.load = 1.2}})), Change::same);
}

TEST(Load, DoesNotHideASlowerLibrary) {
  const Record slower = record_of({{}, {.load = 1.3}}, {.time = 1.11});
  EXPECT_EQ(verdict_between(calm_then_loaded(), slower), Change::slower);
}

TEST(Load, IsNotTakenOutOfARecordWithoutTheClock) {
  const Record older = without_team(calm_then_loaded());
  EXPECT_EQ(verdict_between(older, record_of({{.load = 1.2}})), Change::inconclusive);
}

TEST(Load, IsNotTakenOutOfATrendOrBetweenTwoMachines) {
  const Record loaded = record_of({{.load = 1.15}, {.load = 1.3}});
  EXPECT_EQ(verdict_between(calm_then_loaded(), loaded), Change::same);
  EXPECT_NE(trend_of({calm_then_loaded(), loaded, loaded}).verdict, Change::same);
  Record elsewhere = loaded;
  elsewhere.machine = Machine{.cpu = {.name = "another"}};
  EXPECT_NE(verdict_between(calm_then_loaded(), elsewhere), Change::same);
}

TEST(Load, ThatAWholeFleetShowsIsNotPassing) {
  const auto verdict_at = [](double load) {
    return fleet_verdict(calm_then_loaded(), record_of({{load}, {1.3}}), 20);
  };
  EXPECT_EQ(verdict_at(1), Change::same);
  EXPECT_EQ(verdict_at(1.27), Change::slower);
}

TEST(Controls, ARowIsSetAgainstTheOneThatItFollows) {
  const Mood far{.distance = 1.15};
  for (const bool shares_panels : {true, false}) {
    const Record before = record_of({{}, {}, {}, far}, {1, shares_panels});
    const auto after = [&](double time) {
      return record_of({{}, far, far, far}, {time, shares_panels});
    };
    EXPECT_NEAR(*compared(before, after(1)).comparisons.at(0).ratio_change, 0, 0.01);
    EXPECT_EQ(verdict_between(before, after(1)), Change::same);
    EXPECT_EQ(verdict_between(before, after(1.11)), Change::slower);
  }
}

// No power of the two controls gives the row's time in all four, as on a real shared host.
const std::vector<Mood> four_states{{},
                                    {.load = 1.35, .row = 1.06},
                                    {.distance = 1.15, .row = 1.03},
                                    {.load = 1.35, .distance = 1.28, .row = 0.9}};

// Each state for a random time, with a noisy row and noisy controls.
Record on_a_shared_host(std::mt19937& random, double time) {
  std::vector<Mood> moods = four_states;
  moods.insert(moods.end(), 4, four_states[random() % four_states.size()]);
  Record record = record_of(moods, {.time = time});
  const auto jitter = [&] { return 0.97 + 0.06 * static_cast<double>(random() % 1001) / 1000; };
  for (Round& round : record.measurements[0].rounds) {
    round.seconds *= jitter();
    *round.large_control_seconds *= jitter();
    *round.team_control_seconds *= jitter();
  }
  return record;
}

TEST(LikeRounds, GiveTheVerdictHoweverLongEachStateLasted) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  for (int pair = 0; pair < 8; ++pair) {
    const Record before = on_a_shared_host(random, 1);
    const Comparison same = compared(before, on_a_shared_host(random, 1)).comparisons.at(0);
    EXPECT_EQ(same.verdict, Change::same);
    EXPECT_NEAR(*same.ratio_change, 0, 0.015);
    EXPECT_EQ(verdict_between(before, on_a_shared_host(random, 1 / 0.9)), Change::slower);
  }
}

TEST(LikeRounds, GiveOneChangeInEitherOrder) {
  std::mt19937 random(8);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  const Record first = on_a_shared_host(random, 1);
  const Record second = on_a_shared_host(random, 1.2);
  const double loss = *compared(first, second).comparisons.at(0).ratio_change;
  const double gain = *compared(second, first).comparisons.at(0).ratio_change;
  EXPECT_NEAR((1 + loss) * (1 + gain), 1, 1e-6);
}

TEST(LikeRounds, DoNotBlameTheLibraryBetweenRunsThatShareNoState) {
  for (const Mood& first : four_states) {
    for (const Mood& second : four_states) {
      const Comparison row = compared(record_of({first}), record_of({second})).comparisons.at(0);
      // A load this heavy that never lifts is a slowdown of the whole CPU.
      if (std::max(*row.before / *row.after, *row.after / *row.before) > 1.4)
        EXPECT_EQ(row.moved, Moved::rate);
      else
        EXPECT_EQ(row.verdict, &first == &second ? Change::same : Change::inconclusive);
    }
  }
}

TEST(LikeRounds, AllowForALibraryThatLosesMoreToDistanceThanItsControl) {
  const Record distant = record_of({{.distance = 1.12, .row = 1.11}});
  EXPECT_EQ(verdict_between(record_of({{}}), distant), Change::inconclusive);
  EXPECT_EQ(verdict_between(record_of({{.distance = 1.12}}), distant), Change::slower);
}

TEST(LikeRounds, CountAShortStretchInTheOtherRunsState) {
  const auto mostly_distant = [](double time) {
    std::vector<Mood> moods(9, {.distance = 1.08, .row = 1.12});
    moods.emplace_back();
    return record_of(moods, {.time = time});
  };
  EXPECT_EQ(verdict_between(record_of({{}}), mostly_distant(1)), Change::same);
  EXPECT_EQ(verdict_between(record_of({{}}), mostly_distant(1 / 0.9)), Change::slower);
}

// Something slows the team control alone, in one round of so many.
Record interrupted(Record record, std::size_t every) {
  std::vector<Round>& rounds = record.measurements[0].rounds;
  for (std::size_t i = every / 2; i < rounds.size(); i += every)
    *rounds[i].team_control_seconds *= 1.25;
  return record;
}

TEST(LikeRounds, DoNotTakeAnInterruptedControlForTheOtherRunsState) {
  const Record distant = record_of({{.distance = 1.25}, {.distance = 1.25}});
  for (const std::size_t every : {40, 12, 5}) {
    const auto near = [&](double time) {
      return interrupted(record_of({{}, {}}, {.time = time}), every);
    };
    EXPECT_EQ(verdict_between(near(1), distant), Change::inconclusive);
    EXPECT_NE(verdict_between(distant, near(1.18)), Change::same);
    EXPECT_EQ(verdict_between(near(1), record_of({{}, {}})), Change::same);
    EXPECT_EQ(verdict_between(record_of({{}, {}}), near(1.11)), Change::slower);
  }
}

TEST(LikeRounds, DoNotTrustTwoInterruptedControlsAtAnEndOfARun) {
  const Record distant = record_of({{.distance = 1.1, .row = 1.12}});
  for (const std::size_t first : {0, 38}) {
    Record near = record_of({{}, {}});
    for (const std::size_t at : {first, first + 1})
      *near.measurements[0].rounds[at].team_control_seconds *= 1.1;
    EXPECT_EQ(verdict_between(near, distant), Change::inconclusive);
  }
}

TEST(DistantCores, AreNoSlowdownHoweverManyRunsMetThem) {
  const Mood apart{.distance = 1.1, .row = 1.12};
  const Record distant = record_of({apart});
  // The second has the distant run's ratio in that state, and a higher rate.
  for (const Record& before : {record_of({{}}), record_of({{}, apart})}) {
    const Comparison row = trend_between(before, distant);
    EXPECT_EQ(row.verdict, Change::inconclusive);
    EXPECT_THAT(row.reason, HasSubstr("moves its cores"));
    EXPECT_EQ(trend_between(distant, before).verdict, Change::inconclusive);
    for (const int changed : {5, 20})
      EXPECT_EQ(fleet_verdict(before, distant, changed), Change::inconclusive);
  }
}

TEST(DistantCores, HideNoLossBetweenRunsThatBothMetThem) {
  const Mood apart{.distance = 1.1, .row = 1.12};
  const Record slower = record_of({apart}, {.time = 1 / 0.9});
  EXPECT_EQ(trend_between(record_of({{}, apart}), slower).verdict, Change::slower);
  EXPECT_EQ(fleet_verdict(record_of({apart}), slower, 5), Change::slower);
}

TEST(DistantCores, DoNotExcuseASlowerRunOnCloserOnes) {
  const Record distant = record_of({{.distance = 1.1, .row = 1.12}});
  EXPECT_EQ(trend_between(distant, record_of({{}}, {.time = 1 / 0.7})).verdict, Change::slower);
  const Comparison whole = trend_between(distant, record_of({{.clock = 1.6}}));
  EXPECT_EQ(whole.verdict, Change::slower);
  EXPECT_EQ(whole.record, 8);
}

TEST(DistantCores, DoNotExcuseThreadsThatShareACore) {
  EXPECT_EQ(verdict_between(record_of({{}}), record_of({{.load = 1.8, .distance = 1.4}})),
            Change::slower);
}

// With a small row beside the large one, whose control feels no distance.
Record with_small_row(const Mood& mood, double time) {
  Record record = record_of({mood});
  Measurement small = record_of({{}}, {.time = time}).measurements[0];
  small.shape = "small";
  for (Round& round : small.rounds) round = {round.seconds, round.control_seconds};
  record.measurements.push_back(small);
  return record;
}

TEST(DistantCores, AreKnownToASmallRowFromTheLargeOnes) {
  const auto verdict_of_small = [](const Record& before, const Record& after) {
    const std::vector<Comparison> rows = compared(before, after).comparisons;
    return std::ranges::find(rows, "small", &Comparison::shape)->verdict;
  };
  const Mood apart{.distance = 1.1};
  const Record near = with_small_row({}, 1);
  EXPECT_EQ(verdict_of_small(near, with_small_row(apart, 1.8)), Change::inconclusive);
  EXPECT_EQ(verdict_of_small(near, with_small_row(apart, 0.6)), Change::inconclusive);
  EXPECT_EQ(verdict_of_small(near, with_small_row({}, 1.8)), Change::slower);
  EXPECT_EQ(verdict_of_small(with_small_row(apart, 1), with_small_row(apart, 1.8)), Change::slower);
  EXPECT_EQ(fleet_verdict(near, with_small_row(apart, 1.8), 20), Change::inconclusive);
}

TEST(DistantCores, AreNotNamedForALowerClock) {
  const Comparison row = compared(record_of({{}}), record_of({{.clock = 1.1}})).comparisons.at(0);
  EXPECT_EQ(row.verdict, Change::inconclusive);
  EXPECT_THAT(row.reason, Not(HasSubstr("cores")));
}

// A run at each of these clocks. The library is 10% slower in those `after`.
Comparison step_between_clocks(const std::vector<double>& before,
                               const std::vector<double>& after) {
  std::vector<Record> records;
  records.reserve(before.size() + after.size());
  for (const double clock : before) records.push_back(record_of({{.clock = clock}}));
  for (const double clock : after) records.push_back(record_of({{.clock = clock}}, {.time = 1.11}));
  return trend_of(std::move(records));
}

TEST(LikeRounds, FindAStepThatTheClockHidesInTheRates) {
  const Comparison row =
      step_between_clocks({1.0, 1.02, 1.08, 1.11, 1.08, 1.12, 1.09, 1.11}, {1.02, 1.0});
  EXPECT_EQ(row.verdict, Change::slower);
  EXPECT_EQ(row.record, 8);
}

TEST(LikeRounds, FindAStepThatTheRatesPutTooLate) {
  const Comparison row = step_between_clocks({1.10, 1.09, 1.10}, {1.01, 1.03, 1.05});
  const Comparison other = step_between_clocks({1.06, 1.09, 1.06}, {1.02, 1.0, 1.08});
  for (const Comparison& found : {row, other}) {
    EXPECT_EQ(found.verdict, Change::slower);
    EXPECT_EQ(found.record, 3);
  }
}

TEST(LikeRounds, DoNotMoveTheStartOfAWholeCpusFall) {
  std::mt19937 random(11);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  const auto luck = [&] { return 1 + 0.002 * static_cast<double>(random() % 11); };
  for (int trend = 0; trend < 12; ++trend) {
    std::vector<Record> records;
    records.reserve(12);
    for (int run = 0; run < 12; ++run)
      records.push_back(record_of({{.clock = luck() * (run < 6 ? 1 : 1.25), .row = luck()}}));
    const Comparison row = trend_of(std::move(records));
    EXPECT_EQ(row.verdict, Change::slower);
    EXPECT_EQ(row.record, 6);
  }
}

TEST(LikeRounds, DoNotLetAnEarlierGainHideAFall) {
  std::vector<Record> records(4, record_of({{}}));
  records.insert(records.end(), 4, record_of({{}}, {.time = 0.9}));
  EXPECT_EQ(trend_of(records).verdict, Change::faster);
  records.insert(records.end(), 2, record_of({{.clock = 1.08}}, {.time = 0.9}));
  const Comparison row = trend_of(records);
  EXPECT_EQ(row.verdict, Change::inconclusive);
  EXPECT_EQ(row.record, 8);
}

TEST(LikeRounds, FindTheStepInATrend) {
  std::mt19937 random(9);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  std::vector<Record> records;
  for (const double time : {1.0, 1.0, 1.0, 1.1, 1.1})
    records.push_back(on_a_shared_host(random, time));
  const Comparison row = trend_of(std::move(records));
  EXPECT_EQ(row.verdict, Change::slower);
  EXPECT_EQ(row.record, 3);
  EXPECT_NEAR(*row.ratio_change, 1 / 1.1 - 1, 0.01);
}

TEST(LikeRounds, LeaveOutThoseWithoutAUsableTime) {
  Record damaged = record_of({{}, {}});
  std::vector<Round>& rounds = damaged.measurements[0].rounds;
  rounds[1].team_control_seconds = 0;
  rounds[2].large_control_seconds = -1;
  rounds[3].clock_control_seconds.reset();
  rounds[4].seconds = 0;
  EXPECT_EQ(verdict_between(record_of({{}}), damaged), Change::same);
}

TEST(Controls, ATeamControlThatWaversDoesNotBlameOpenblasForDistantCores) {
  Record distant = record_of({{.distance = 1.12}, {.distance = 1.12}});
  std::vector<Round>& rounds = distant.measurements[0].rounds;
  for (std::size_t i = 0; i < rounds.size(); ++i)
    *rounds[i].team_control_seconds *= i < rounds.size() / 2 ? 0.97 : 1.03;
  EXPECT_EQ(verdict_between(record_of({{}, {}}), distant), Change::inconclusive);
}

TEST(Controls, TheLargeOneAloneDecidesOnlyOnAQuietMachine) {
  const Record quiet = without_team(record_of({{}}));
  EXPECT_EQ(verdict_between(quiet, record_of({{}})), Change::same);
  EXPECT_EQ(verdict_between(quiet, record_of({{}}, {.time = 1.11})), Change::slower);
  EXPECT_EQ(verdict_between(without_team(calm_then_loaded()), record_of({{.distance = 1.15}})),
            Change::inconclusive);
}

// A row with only the small control, which stays steady.
Record small_row_of(const std::vector<double>& milliseconds) {
  Measurement row{.backend = "openblas", .verified = true, .outcome = Outcome::passed};
  row.threads = 2;
  for (const double time : milliseconds) {
    row.samples.push_back(time / 1e3);
    row.rounds.push_back({time / 1e3, 1.3e-4});
  }
  row.seconds = median(row.samples);
  row.rate = 0.46 / *row.seconds;
  Record record{.command = "bench"};
  record.measurements = {row};
  return record;
}

TEST(Controls, ASmallRowIsNotSlowerIfOneRoundCameNearItsOldSpeed) {
  const Record before = small_row_of({8.3, 8.1, 8.2, 8.3, 8.1, 8.2});
  const Record at_times = small_row_of({12.4, 12.3, 12.5, 12.4, 8.7, 12.5});
  EXPECT_EQ(verdict_between(before, at_times), Change::inconclusive);
  EXPECT_EQ(verdict_between(at_times, before), Change::inconclusive);
  const Record always = small_row_of({12.4, 12.3, 12.5, 12.4, 12.3, 12.5});
  EXPECT_EQ(verdict_between(before, always), Change::slower);
}

TEST(Controls, ThatDisagreeRaiseNoAlarmWhereNothingTellsThemApart) {
  EXPECT_EQ(verdict_between(record_of({{}}), record_of({{.distance = 1.15}})),
            Change::inconclusive);
}

}  // namespace
}  // namespace gpuvet::compare::load_test
