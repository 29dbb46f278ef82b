#include <fmt/core.h>
#include <gmock/gmock.h>

#include <deque>

#include "core/base/json.h"
#include "core/record/record_json.h"
#include "diagnosis/compare/compare.h"
#include "diagnosis/compare/glossary.h"
#include "tests/diagnosis/compare/compare_samples.h"
#include "tests/support/diagnosed.h"

namespace gpuvet::compare::fleet_test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using enum MachineState;

struct Saved {
  std::string name;
  Record record;
};

class TwoFolders : public testing::Test {
 protected:
  void TearDown() override { set_display_lang(Lang::en); }

  // `speed` slows the control too. The later folder has the newer driver.
  Record& add(std::deque<Saved>& folder, int node, double speed = 1) {
    const bool is_later = &folder == &after_;
    Record record{
        .command = "bench",
        .created = fmt::format("2025-01-0{}T00:00:{:02}Z", is_later ? 2 : 1, folder.size()),
        .verdict = {VerdictStatus::gpu_works}};
    record.measurements = {maker_.row(1, speed, device_)};
    record.measurements[0].conditions = {.power_limit_watts = 300};
    record.machine = Machine{.id = fmt::format("id{}", node)};
    record.machine->driver.nvml.answer.driver_version = Version{is_later ? 580 : 550, 54};
    return folder.emplace_back(Saved{fmt::format("node{}", node), std::move(record)}).record;
  }

  void add_machines(int count, int slow = 0) {
    for (int node = 0; node < count; ++node) {
      add(before_, node);
      add(after_, node, node < slow ? 0.79 : 1);
    }
  }

  static void fail(Record& record) {
    Measurement& row = record.measurements[0];
    row.verified = false;
    row.outcome = Outcome::failed;
    row.reason = "C[0][0] is NaN";
    record.verdict.status = VerdictStatus::broken;
    record.findings = {{.id = "nan-result", .summary = "a result is NaN"}};
  }

  Record result() const {
    std::vector<compare::Run> runs;
    for (const auto* folder : {&before_, &after_}) {
      for (const auto& [name, record] : *folder)
        runs.push_back(run_of(record, (folder == &after_ ? "after/" : "before/") + name + ".json"));
    }
    Record record;
    compare_sides(std::move(runs), static_cast<int>(before_.size()), 0.05, record);
    return record;
  }

  text::Strings ids() const { return ids_of(result().findings); }

  text::Strings those(MachineState state) const {
    text::Strings names;
    const Record record = result();
    for (const ComparedMachine& machine : record.compared->machines) {
      if (machine.state == state) names.push_back(machine.name);
    }
    return names;
  }

  std::string summary() const { return result().verdict.summary; }

  RowMaker maker_ = [] {
    RowMaker maker(1);
    maker.round_noise = 0.003;
    maker.run_luck = 0.003;
    return maker;
  }();
  Device device_ = Device::gpu;
  std::deque<Saved> before_;
  std::deque<Saved> after_;
};

TEST_F(TwoFolders, AnUnchangedFleetIsTheSame) {
  add_machines(20);
  EXPECT_EQ(those(same).size(), 20);
  EXPECT_THAT(ids(), IsEmpty());
  EXPECT_EQ(result().verdict.status, VerdictStatus::gpu_works);
}

TEST_F(TwoFolders, ADriverThatSlowsAllOrHalfIsNamed) {
  for (const int slow : {20, 10}) {
    before_.clear();
    after_.clear();
    add_machines(20, slow);
    EXPECT_EQ(those(slower).size(), slow);
    EXPECT_THAT(ids(), ElementsAre("slower-than-before"));
    EXPECT_THAT(summary(), HasSubstr("The likely cause is a change of NVIDIA driver."));
  }
}

TEST_F(TwoFolders, AChangeThatNineteenTookUnharmedIsNotTheCause) {
  add_machines(20, 1);
  EXPECT_THAT(those(slower), ElementsAre("node0"));
  EXPECT_THAT(summary(), Not(HasSubstr("driver")));
  EXPECT_THAT(
      result().findings[0].evidence,
      Contains("not the cause: NVIDIA driver: 550.54 -> 580.54; 19 machines took it unharmed"));
  after_[0].record.machine->kernel = "6.8";
  EXPECT_THAT(summary(), HasSubstr("a change of kernel"));
}

TEST_F(TwoFolders, OtherHardwareDoesNotClearAChange) {
  add_machines(20, 1);
  for (auto* folder : {&before_, &after_})
    folder->front().record.measurements[0].device_name = "T4";
  EXPECT_THAT(summary(), HasSubstr("a change of NVIDIA driver"));
}

TEST_F(TwoFolders, MachinesTogetherSettleWhatEachAloneCannot) {
  device_ = Device::cpu;
  maker_.mood = 0.05;
  maker_.run_luck = 0.02;
  add_machines(1, 1);
  EXPECT_EQ(result().compared->verdict, Change::inconclusive);
  before_.clear();
  after_.clear();
  add_machines(20, 20);
  EXPECT_EQ(those(slower).size(), 20);
  // No driver reaches a CPU row, yet it is all that they have in common.
  EXPECT_THAT(summary(), HasSubstr("All of them had a change of NVIDIA driver."));
}

TEST_F(TwoFolders, NoiseRarelyRaisesAnAlarm) {
  int alarms = 0;
  maker_.run_luck = 0.03;
  maker_.mood = 0.02;
  for (int trial = 0; trial < 100; ++trial) {
    device_ = trial % 2 == 0 ? Device::cpu : Device::gpu;
    before_.clear();
    after_.clear();
    add_machines(20);
    if (result().verdict.status == VerdictStatus::broken) ++alarms;
  }
  EXPECT_LE(alarms, 2);
}

TEST_F(TwoFolders, MissingAndNewMachinesAreNamed) {
  add_machines(20);
  after_.erase(after_.begin() + 7);
  add(after_, 20);
  EXPECT_THAT(those(missing), ElementsAre("node7"));
  EXPECT_THAT(those(added), ElementsAre("node20"));
  EXPECT_THAT(ids(), ElementsAre("machine-missing", "machine-new"));
  EXPECT_EQ(result().verdict.status, VerdictStatus::unknown);
}

TEST_F(TwoFolders, AnIdPairsBeforeAnyName) {
  add_machines(3, 1);
  std::swap(after_[0].name, after_[1].name);
  const Record record = result();
  EXPECT_THAT(record.compared->machines[1].before, ElementsAre(0));
  EXPECT_THAT(those(slower), ElementsAre("node1"));
}

TEST_F(TwoFolders, ANamePairsOnlyTheSameHardware) {
  add_machines(3);
  after_[0].record.machine->id = "reinstalled";
  EXPECT_EQ(result().compared->machines[0].paired_by, PairedBy::file_name);
  for (auto* folder : {&before_, &after_}) folder->front().record.machine->host_name = "gpu01";
  EXPECT_EQ(result().compared->machines[0].paired_by, PairedBy::host_name);
  before_[1].record.machine->host_name = "gpu01";
  EXPECT_EQ(result().compared->machines[0].paired_by, PairedBy::file_name);
  before_[1].record.machine->host_name = "";
  after_[0].record.machine->cpu.name = "another";
  EXPECT_THAT(ids(), ElementsAre("machine-missing", "machine-new"));
}

TEST_F(TwoFolders, ASwappedGpuIsTheCause) {
  add_machines(20, 1);
  before_[0].record.machine->driver.cuda.answer.gpus = {{.name = "A100"}};
  after_[0].record.machine->driver.cuda.answer.gpus = {{.name = "T4"}};
  EXPECT_THAT(summary(), HasSubstr("a change of GPU 0."));
}

TEST_F(TwoFolders, SeveralRecordsOfAMachineCountByTheirMedian) {
  for (const double speed : {1.0, 0.7, 1.0}) {
    add(before_, 0);
    add(after_, 0, speed);
  }
  EXPECT_EQ(result().compared->machines.size(), 1);
  EXPECT_THAT(those(slower), IsEmpty());
  for (Saved& one : after_) one.record.measurements = {maker_.row(1, 0.8, device_)};
  EXPECT_THAT(those(slower), ElementsAre("node0"));
}

TEST_F(TwoFolders, ClonesThatShareAnIdAreToldApartByTheirFiles) {
  add_machines(6, 1);
  for (auto* folder : {&before_, &after_}) {
    for (Saved& one : *folder) {
      one.record.machine->id = "clone";
      one.record.created = folder->front().record.created;
    }
  }
  EXPECT_THAT(those(slower), ElementsAre("node0"));
}

TEST_F(TwoFolders, WithNoMachineInCommonEachIsSetAgainstItsPeers) {
  for (int node = 0; node < 6; ++node) add(node < 3 ? before_ : after_, node);
  EXPECT_EQ(result().compared->mode, CompareMode::outliers);
  EXPECT_THAT(summary(), HasSubstr("No machine is in both folders"));
}

TEST_F(TwoFolders, ARowThatFailsBreaksItsMachine) {
  add_machines(5);
  fail(after_[2].record);
  EXPECT_THAT(those(broken), ElementsAre("node2"));
  EXPECT_THAT(ids(), ElementsAre("row-now-fails"));
}

TEST_F(TwoFolders, ALostDriverAndANewOneAreTwoCauses) {
  add_machines(2);
  for (Saved& one : after_) fail(one.record);
  EXPECT_THAT(ids(), ElementsAre("row-now-fails"));
  after_[1].record.machine->driver.nvml.answer.driver_version.reset();
  EXPECT_THAT(ids(), ElementsAre("row-now-fails", "row-now-fails"));
}

TEST_F(TwoFolders, ALostGpuDoesNotPassADriverThatSparedSome) {
  add_machines(4);
  for (const int node : {0, 1}) {
    before_[node].record.machine->driver.cuda.answer.gpus = {{.name = "T4"}};
    for (auto* folder : {&before_, &after_})
      (*folder)[node].record.machine->driver.cuda.answer.worker.outcome = Outcome::passed;
    fail(after_[node].record);
  }
  EXPECT_THAT(result().findings[0].evidence, Contains("or: GPU 0: T4 (gone)"));
  EXPECT_THAT(summary(), HasSubstr("a change of NVIDIA driver"));
}

TEST_F(TwoFolders, ValuesThatOnlyOneMachineHasAreSaidToBeItsOwn) {
  add_machines(3);
  for (Saved& one : after_) fail(one.record);
  const auto names_node0 = Contains(HasSubstr("These lines describe node0"));
  EXPECT_THAT(result().findings[0].evidence, Not(names_node0));
  after_[1].record.measurements[0].reason = "it hung";
  EXPECT_THAT(result().findings[0].evidence, names_node0);
  fail(after_[1].record);
  before_[2].record.machine->driver.nvml.answer.driver_version = Version{535, 1};
  EXPECT_THAT(result().findings[0].evidence, names_node0);
}

TEST_F(TwoFolders, AnErrorThatIsNoRegressionIsStillSaid) {
  add_machines(3);
  fail(before_[0].record);
  EXPECT_THAT(ids(), IsEmpty());
  fail(after_[0].record);
  fail(add(after_, 3));
  EXPECT_THAT(ids(), ElementsAre("record-has-error", "machine-new"));
  EXPECT_THAT(summary(), HasSubstr("after/node0.json and after/node3.json have errors of their"));
  text::Strings errors;
  const Record record = result();
  for (const ComparedMachine& machine : record.compared->machines) errors.push_back(machine.error);
  EXPECT_THAT(errors, ElementsAre("nan-result", "", "", "nan-result"));
}

TEST_F(TwoFolders, AnErrorOfTheSetUpCountsUntilARecordOfItsCommandIsClean) {
  add_machines(3);
  after_[0].record.findings = {{.id = "gpu-hidden"}};
  Record& later = add(after_, 0);
  EXPECT_THAT(ids(), IsEmpty());
  later.command = "check";
  before_[0].record.measurements.clear();
  EXPECT_THAT(ids(), ElementsAre("record-has-error"));
  EXPECT_EQ(result().verdict.status, VerdictStatus::unknown);
}

TEST_F(TwoFolders, AFailingRowIsAWarningIfItIsNewAndElseAnError) {
  add_machines(1);
  fail(after_[0].record);
  EXPECT_THAT(ids(), ElementsAre("row-now-fails"));
  after_[0].record.measurements[0].shape = "1x1x1";
  after_[0].record.measurements.push_back(maker_.row(1, 1, device_));
  EXPECT_THAT(ids(), ElementsAre("record-has-error"));
}

TEST_F(TwoFolders, ABusyCpuGivesNoVerdictAndItsGpuStillDoes) {
  add_machines(1, 1);
  before_[0].record.measurements.push_back(maker_.row());
  after_[0].record.measurements.push_back(maker_.row(0.3));
  EXPECT_EQ(result().comparisons.size(), 2);
  after_[0].record.findings = {{.id = "cpu-too-busy", .severity = Severity::warning}};
  const Record record = result();
  ASSERT_EQ(record.comparisons.size(), 1);
  EXPECT_EQ(record.comparisons[0].device, Device::gpu);
  EXPECT_THAT(ids(), ElementsAre("slower-than-before", "record-not-trusted"));
  EXPECT_THAT(record.compared->uncompared[0].reason, HasSubstr("too busy"));
}

TEST_F(TwoFolders, ASavedComparisonTurnsIntoTheOtherLanguage) {
  add_machines(6, 1);
  after_.pop_back();
  after_[1].record.measurements[0].shape = "1x1x1";
  const auto json_of = [](const Record& one) { return json::encode(one, json::Layout::indented); };
  Record record = result();
  const std::string in_english = json_of(record);
  set_display_lang(Lang::zh);
  reword(record, Lang::zh);
  EXPECT_THAT(record.verdict.summary, HasSubstr("缺少 1 台机器"));
  EXPECT_EQ(json_of(record), json_of(result()));
  reword(record, Lang::en);
  EXPECT_EQ(json_of(record), in_english);
}

class TwoChecks : public TwoFolders {
 protected:
  static void make_check(Record& record, const std::string& torch, const std::string& bzip2) {
    record.command = "check";
    record.python = {.packages = {{"bzip2", bzip2}, {"pytorch", torch}, {"onnxruntime", bzip2}}};
    record.frameworks = {{.name = "PyTorch", .module = "torch", .package = "pytorch"}};
  }

  static void break_it(Record& record) {
    record.verdict.status = VerdictStatus::broken;
    record.findings = {{.id = "driver-too-old",
                        .summary = "the driver is too old",
                        .stops = {"PyTorch"},
                        .layer = Layer::driver}};
  }

  void add_checks(int count) {
    add_machines(count);
    for (Saved& one : before_) make_check(one.record, "2.1", "1");
    for (Saved& one : after_) make_check(one.record, "2.9", "2");
  }
};

TEST_F(TwoChecks, WhatBrokeLeadsWithTheFrameworkFirst) {
  add_checks(1);
  EXPECT_THAT(ids(), IsEmpty());
  break_it(after_[0].record);
  EXPECT_EQ(summary(),
            "PyTorch works in before/node0.json and fails in after/node0.json: the driver is too "
            "old. They differ in pytorch and NVIDIA driver.");
  EXPECT_THAT(ids(), ElementsAre("check-now-fails"));
}

TEST_F(TwoChecks, NoFrameworkExplainsADriverThatDoesNotStart) {
  add_checks(1);
  break_it(after_[0].record);
  DriverAnswer& answer = after_[0].record.machine->driver.cuda.answer;
  answer.worker.outcome = Outcome::passed;
  answer.status = 803;
  EXPECT_THAT(summary(), HasSubstr("They differ in NVIDIA driver."));
}

TEST_F(TwoChecks, AnErrorOfBothOrOfTheFirstIsNoRegression) {
  add_checks(1);
  break_it(before_[0].record);
  EXPECT_THAT(summary(), HasSubstr("Only before/node0.json has this error"));
  break_it(after_[0].record);
  EXPECT_THAT(summary(), HasSubstr("Both have this error"));
  EXPECT_EQ(result().verdict.status, VerdictStatus::unknown);
}

TEST_F(TwoChecks, ABriefCpuTimingIsNoRegression) {
  add_checks(1);
  before_[0].record.measurements = {maker_.row()};
  after_[0].record.measurements = {maker_.row(0.2)};
  EXPECT_THAT(ids(), ElementsAre("slower-than-before"));
  after_[0].record.measurements[0].rounds.clear();
  EXPECT_THAT(ids(), IsEmpty());
}

TEST_F(TwoChecks, ALostGpuIsABreakage) {
  add_checks(1);
  after_[0].record.verdict.status = VerdictStatus::cpu_only;
  EXPECT_THAT(summary(), HasSubstr("is used in before/node0.json and not in after/node0.json"));
  EXPECT_THAT(result().findings[0].fix, HasSubstr("gpuvet check --expect gpu"));
  std::swap(before_[0].record.verdict, after_[0].record.verdict);
  EXPECT_THAT(summary(), HasSubstr("is used in after/node0.json and not in before/node0.json"));
}

TEST_F(TwoChecks, AFleetClearsWhatTheOthersTook) {
  add_checks(10);
  break_it(after_[3].record);
  after_[3].record.machine->driver.nvml.answer.driver_version = Version{470, 1};
  EXPECT_THAT(those(broken), ElementsAre("node3"));
  EXPECT_EQ(summary(),
            "On node3, the check now fails: the driver is too old. They differ in NVIDIA driver.");
}

TEST_F(TwoChecks, ABrokenCheckKeepsTheCauseOfASlowerBench) {
  add_checks(1);
  break_it(after_[0].record);
  add(before_, 0);
  add(after_, 0, 0.7).measurements[0].conditions->power_limit_watts = 200;
  ASSERT_THAT(ids(), ElementsAre("check-now-fails", "slower-than-before"));
  EXPECT_THAT(result().findings[1].evidence, Contains(HasSubstr("cause: GPU 0 power limit")));
}

TEST_F(TwoChecks, ChecksBesideAFleetsBenchesHideNoSlowdown) {
  add_checks(3);
  for (int node = 0; node < 3; ++node) {
    add(before_, node);
    add(after_, node, 0.91);
  }
  EXPECT_EQ(those(slower).size(), 3);
  EXPECT_NEAR(result().comparisons.at(0).change, -0.09, 0.015);
}

TEST_F(TwoFolders, WrongResultsThatACleanRecordFollowsAreStillNamed) {
  add_machines(2);
  fail(after_[1].record);
  add(after_, 1);
  EXPECT_THAT(ids(), ElementsAre("record-has-error"));
  after_.back().record.measurements[0].dtype = "f16";
  EXPECT_THAT(those(broken), ElementsAre("node1"));
}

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

}  // namespace
}  // namespace gpuvet::compare::fleet_test
