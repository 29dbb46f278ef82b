#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/diagnosis/compare/saved_folders.h"

namespace gpuvet::compare::trend_test {
namespace {

using namespace saved_folders;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// The records of the first folder, compared among themselves.
class OneFolder : public TwoChecks {
 protected:
  Record& add_bench() { return add(before_, 0); }

  Record& add_check(const std::string& torch = "2.1") {
    Record& record = add(before_, 0);
    make_check(record, torch, "1");
    record.measurements.clear();
    return record;
  }

  Record pooled() const {
    std::vector<compare::Run> runs;
    runs.reserve(before_.size());
    for (const Saved& one : before_)
      runs.push_back(run_of(one.record, fmt::format("day {}.json", runs.size())));
    Record record;
    compare_runs(std::move(runs), 0.05, record);
    return record;
  }

  text::Strings said() const { return ids_of(pooled().findings); }
};

TEST_F(OneFolder, ACheckThatBreaksInATrendIsSetAgainstTheLastThatWorked) {
  add_check();
  add_check();
  break_it(add_check("2.9"));
  break_it(add_check("3.0"));
  const Finding finding = pooled().findings.at(0);
  EXPECT_EQ(finding.id, "check-now-fails");
  EXPECT_THAT(finding.summary, HasSubstr("works in day 1.json and fails in day 2.json"));
  EXPECT_THAT(finding.evidence, Contains("differs: pytorch: 2.1 -> 2.9"));
  EXPECT_THAT(finding.fix, HasSubstr("gpuvet report 'day 2.json'"));
  add_check();
  EXPECT_THAT(said(), Not(Contains("check-now-fails")));
}

TEST_F(OneFolder, ALaterCheckHidesNoBenchThatFailsOrIsSlower) {
  add_bench();
  add_bench();
  Record& third = add_bench();
  add_check();
  EXPECT_THAT(said(), IsEmpty());
  third.measurements = {maker_.row(1, 0.7, device_)};
  EXPECT_THAT(said(), ElementsAre("slower-than-before"));
  fail(third);
  EXPECT_THAT(said(), ElementsAre("row-now-fails"));
  add_bench();
  EXPECT_THAT(said(), ElementsAre("record-has-error"));
}

TEST_F(OneFolder, ChecksThatTimeTheSameRowHideNoSlowdownAndLeaveNoDoubt) {
  const auto add_both = [&](double speed) {
    Measurement& row = add_bench().measurements[0] = maker_.row(speed);
    for (Round& round : row.rounds) round.large_control_seconds = 2 * *round.control_seconds;
    Measurement brief = maker_.row(0.5);
    brief.rounds.resize(1);
    add_check().measurements = {brief, brief};
  };
  add_both(1);
  add_both(1);
  EXPECT_THAT(said(), IsEmpty());
  EXPECT_EQ(pooled().compared->verdict, Change::same);
  add_both(0.89);
  EXPECT_THAT(said(), ElementsAre("slower-than-before"));
  EXPECT_NEAR(pooled().comparisons.at(0).change, -0.11, 0.015);
}

TEST_F(OneFolder, ABenchOfOtherWorkUndoesNoLossAndKeepsNoGain) {
  add_bench();
  Record& second = add_bench();
  add_bench().measurements[0].dtype = "f16";
  for (const double speed : {1.0, 1.3}) {
    second.measurements = {maker_.row(1, speed, device_)};
    EXPECT_THAT(said(), ElementsAre("nothing-compared"));
  }
  second.measurements = {maker_.row(1, 0.7, device_)};
  EXPECT_THAT(said(), ElementsAre("slower-than-before"));
  fail(second);
  EXPECT_THAT(said(), ElementsAre("row-now-fails"));
}

TEST_F(OneFolder, TheSameWorkAtAnotherSizeTurnsAFailureIntoAWarning) {
  add_bench();
  fail(add_bench());
  Record& third = add_bench();
  third.measurements[0].shape = "64x64x64";
  EXPECT_THAT(said(), ElementsAre("record-has-error", "nothing-compared"));
  third.interrupted = true;
  EXPECT_THAT(said(), ElementsAre("row-now-fails"));
  third.interrupted = false;
  for (Saved& one : before_) one.record.command = "check";
  EXPECT_THAT(said(), ElementsAre("record-has-error"));
}

TEST_F(OneFolder, ASizeThatDoesNotFitIsNoLostLibrary) {
  add_bench();
  Measurement& row = add_bench().measurements[0];
  row = {.backend = "cublas", .reason = "too large", .shape = "9x9x9", .device = Device::gpu};
  EXPECT_THAT(said(), ElementsAre("row-now-fails"));
  row.implementation = "cuBLAS 13.1.0";
  EXPECT_THAT(said(), ElementsAre("nothing-compared"));
}

TEST_F(OneFolder, HealthyBenchesHideNoSlowerGpuInALaterCheck) {
  add_bench();
  add_bench();
  Record& check = add_check();
  check.measurements = {maker_.row(1, 1, device_)};
  EXPECT_THAT(said(), IsEmpty());
  check.measurements = {maker_.row(1, 0.7, device_)};
  EXPECT_THAT(said(), ElementsAre("slower-than-before"));
}

TEST_F(OneFolder, ALostGpuDatesFromTheFirstCheckOnTheCpu) {
  add_check();
  break_it(add_check());
  for (int day = 2; day <= 3; ++day) add_check().verdict.status = VerdictStatus::cpu_only;
  EXPECT_THAT(pooled().verdict.summary, HasSubstr("in day 0.json and not in day 2.json"));
}

TEST_F(OneFolder, AnInterruptedBenchHidesNoError) {
  add_bench();
  break_it(add_bench());
  Record& third = add_bench();
  EXPECT_THAT(said(), IsEmpty());
  third.interrupted = true;
  EXPECT_THAT(said(), ElementsAre("record-has-error"));
}

TEST_F(OneFolder, ACheckClearsNoFailureOfABench) {
  add_bench();
  fail(add_bench());
  add_check().measurements = {maker_.row(1, 1, device_)};
  EXPECT_THAT(said(), ElementsAre("row-now-fails"));
  before_[1].record.command = "check";
  EXPECT_THAT(said(), ElementsAre("record-has-error"));
}

TEST_F(OneFolder, AGpuThatWasGoneAndIsBackFailsNoRow) {
  add_bench();
  DriverAnswer& answer = add_check().machine->driver.cuda.answer;
  answer.status = 0;
  EXPECT_THAT(said(), ElementsAre("row-now-fails"));
  add_bench().measurements[0].dtype = "f16";
  EXPECT_THAT(said(), Not(Contains("row-now-fails")));
  before_.pop_back();
  add_check();
  EXPECT_THAT(said(), Not(Contains("row-now-fails")));
}

TEST_F(OneFolder, ADipInAShortTrendIsAWarningAndItsEndNoGain) {
  for (const double speed : {1.0, 1.0, 1.0, 0.85, 1.0}) add(before_, 0, speed);
  EXPECT_THAT(said(), ElementsAre("slow-record"));
  EXPECT_EQ(pooled().compared->verdict, Change::same);
  add(before_, 0, 0.85);
  EXPECT_THAT(said(), Contains("slower-than-before"));
}

TEST_F(OneFolder, ThreeChecksAreTheSameAsTwoAre) {
  for (int day = 0; day < 3; ++day) add_check().measurements = {maker_.row()};
  EXPECT_THAT(said(), IsEmpty());
  EXPECT_EQ(pooled().compared->verdict, Change::same);
  EXPECT_EQ(pooled().verdict.status, VerdictStatus::gpu_works);
  for (Saved& one : before_) break_it(one.record);
  EXPECT_THAT(said(), ElementsAre("record-has-error"));
}

TEST_F(OneFolder, AFailureDatesFromWhenItBeganToFailThatWay) {
  add_bench();
  for (int day = 1; day <= 3; ++day) fail(add_bench());
  EXPECT_THAT(pooled().verdict.summary, HasSubstr("Since day 1.json"));
  before_[1].record.findings[0].id = "gpu-hidden";
  EXPECT_THAT(pooled().verdict.summary, HasSubstr("Since day 2.json"));
}

TEST_F(OneFolder, AnyPeerWithAnErrorLeavesTheStatusUnknown) {
  for (int node = 0; node < 4; ++node) add(before_, node);
  EXPECT_EQ(pooled().verdict.status, VerdictStatus::gpu_works);
  break_it(before_[1].record);
  EXPECT_THAT(said(), ElementsAre("record-has-error"));
  EXPECT_EQ(pooled().verdict.status, VerdictStatus::unknown);
}

TEST_F(OneFolder, AFailureAtAnotherSizeOutlastsABenchOfAnotherLibrary) {
  add_bench();
  Record& second = add_bench();
  fail(second);
  second.measurements[0].shape = "320x320x320";
  Measurement& third = add_bench().measurements[0];
  third.backend = "builtin";
  EXPECT_THAT(said(), ElementsAre("row-now-fails"));
  EXPECT_EQ(pooled().comparisons.at(0).reason, "at 320x320x320, C[0][0] is NaN");
  third.backend = "cublas";
  EXPECT_THAT(said(), ElementsAre("record-has-error"));
}

TEST_F(OneFolder, ARowThatNeverWorkedStaysAWarningUntilItDoes) {
  add_bench();
  Record& second = add_bench();
  fail(second);
  second.measurements[0].dtype = "f16";
  second.measurements.push_back(maker_.row(1, 1, device_));
  Record& third = add_bench();
  EXPECT_THAT(said(), ElementsAre("record-has-error"));
  third.measurements.emplace_back(maker_.row(1, 1, device_)).dtype = "f16";
  EXPECT_THAT(said(), IsEmpty());
}

TEST_F(OneFolder, LighterWorkRepairsNoFailure) {
  device_ = Device::cpu;
  const std::vector<void (*)(Measurement&)> burdens{
      [](Measurement& row) { row.burn = {{.at = 1, .rate = 1}}; },
      [](Measurement& row) { row.sustained = true; }, [](Measurement& row) { row.variant = "NT"; },
      [](Measurement& row) { row.threads = 8; }};
  for (const auto burden : burdens) {
    before_.clear();
    burden(add_bench().measurements[0]);
    burden(add_bench().measurements[0]);
    fail(before_[1].record);
    Measurement& third = add_bench().measurements[0];
    third.shape = "64x64x64";
    EXPECT_THAT(said(), ElementsAre("row-now-fails"));
    burden(third);
    EXPECT_THAT(said(), Not(Contains("row-now-fails")));
  }
}

TEST_F(OneFolder, ACheckThatFailsTooMovesNeitherTheDateNorTheCause) {
  add_bench();
  fail(add_bench());
  add_bench().measurements[0].backend = "builtin";
  Record& check = add_check();
  check.measurements = {maker_.row(1, 1, device_)};
  fail(check);
  check.machine->driver.nvml.answer.driver_version = Version{580, 54};
  EXPECT_THAT(pooled().verdict.summary, HasSubstr("Since day 1.json"));
  EXPECT_THAT(pooled().verdict.summary, Not(HasSubstr("NVIDIA driver")));
}

TEST_F(OneFolder, ACheckThatCouldNotShowAnErrorNeitherEndsNorStartsIt) {
  const std::vector<void (*)(Record&)> blinkers{[](Record& check) { check.question.ran = false; },
                                                [](Record& check) {
                                                  check.question.imports = {"paddle"};
                                                  check.frameworks = {{.name = "PaddlePaddle"}};
                                                }};
  for (const auto blinker : blinkers) {
    before_.clear();
    add_check();
    break_it(add_check());
    blinker(add_check());
    EXPECT_THAT(pooled().verdict.summary, HasSubstr("works in day 0.json and fails in day 1.json"));
    break_it(add_check());
    EXPECT_THAT(pooled().verdict.summary, HasSubstr("works in day 0.json and fails in day 1.json"));
    before_.pop_front();
    EXPECT_THAT(said(), ElementsAre("record-has-error"));
    EXPECT_THAT(pooled().verdict.summary, HasSubstr("works in day 0.json fails in day 2.json"));
  }
}

TEST_F(OneFolder, AnErrorThatNoOtherCheckLookedForIsOnlyAWarning) {
  const auto add_import = [&](const std::string& name) -> Record& {
    Record& check = add_check();
    check.question.imports = {name};
    check.frameworks = {{.name = name}};
    return check;
  };
  add_import("foo");
  break_it(add_import("PyTorch"));
  add_import("foo");
  EXPECT_THAT(said(), ElementsAre("record-has-error"));
  EXPECT_EQ(pooled().verdict.status, VerdictStatus::unknown);
  add_check();
  EXPECT_THAT(said(), IsEmpty());
}

TEST_F(OneFolder, AWholeCheckDoesNotEndTheErrorOfWhatItNeverImports) {
  const auto add_foo = [&]() -> Record& {
    Record& check = add_check();
    check.question.imports = {"foo"};
    check.frameworks = {{.name = "foo", .only_by_name = true}};
    return check;
  };
  add_foo();
  Record& failing = add_foo();
  break_it(failing);
  failing.findings = {{.id = "import-fails", .summary = "foo fails", .stops = {"foo"}}};
  add_check();
  EXPECT_THAT(pooled().verdict.summary, HasSubstr("foo works in day 0.json and fails in day 1"));
  add_foo();
  EXPECT_THAT(said(), IsEmpty());
}

TEST_F(OneFolder, ABaselineCountsOnlyForTheErrorsThatItLookedFor) {
  const auto add_failing = [&](const text::Strings& names) {
    Record& check = add_check();
    break_it(check);
    check.question.imports = names;
    check.frameworks.clear();
    check.findings.clear();
    for (const std::string& name : names) {
      check.frameworks.push_back({.name = name, .only_by_name = true});
      check.findings.push_back({.id = "import-fails", .summary = "it fails", .stops = {name}});
    }
  };
  add_failing({"foo"});
  add_failing({"foo", "bar"});
  add_check();
  EXPECT_THAT(said(), ElementsAre("record-has-error"));
}

TEST_F(OneFolder, ACheckOfOneFrameworkEndsOnlyItsOwnError) {
  add_check().frameworks.push_back({.name = "foo"});
  Record& both = add_check();
  break_it(both);
  both.findings.push_back({.id = "import-fails", .summary = "foo fails", .stops = {"foo"}});
  add_check().question.imports = {"torch"};
  EXPECT_THAT(pooled().verdict.summary, HasSubstr("foo works in day 0.json and fails in day 1"));
}

TEST_F(OneFolder, TheFirstBenchsFailureStandsUntilItIsRepaired) {
  fail(add_bench());
  add_bench().measurements[0].dtype = "f16";
  Measurement& third = add_bench().measurements[0];
  third.dtype = "f16";
  EXPECT_THAT(said(), ElementsAre("record-has-error"));
  third.dtype = "f32";
  EXPECT_THAT(said(), Not(Contains("record-has-error")));
}

TEST_F(OneFolder, ARepairedMachineHasTheStatusOfItsLatestCheck) {
  add_check();
  break_it(add_check());
  add_check();
  EXPECT_EQ(pooled().verdict.status, VerdictStatus::gpu_works);
}

}  // namespace
}  // namespace gpuvet::compare::trend_test
