#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/base/json.h"
#include "core/record/record_json.h"
#include "diagnosis/compare/glossary.h"
#include "tests/diagnosis/compare/saved_folders.h"

namespace gpuvet::compare::fleet_test {
namespace {

using namespace saved_folders;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using enum MachineState;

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

TEST_F(TwoChecks, HealthyBenchesHideNoSlowerGpuInAFleetsLaterCheck) {
  add_machines(5);
  make_check(add(after_, 1), "2.1", "1");
  make_check(add(after_, 2, 0.5), "2.1", "1");
  EXPECT_THAT(those(slower), ElementsAre("node2"));
  EXPECT_EQ(those(same).size(), 4);
}

TEST_F(TwoChecks, AStaticCheckNeitherEndsNorStartsAnErrorInAFleet) {
  add_checks(2);
  break_it(after_[1].record);
  for (auto* folder : {&before_, &after_}) {
    Record& check = add(*folder, 1);
    make_check(check, "2.1", "1");
    check.question.ran = false;
  }
  EXPECT_THAT(those(broken), ElementsAre("node1"));
  break_it(before_[1].record);
  EXPECT_THAT(ids(), ElementsAre("record-has-error"));
}

TEST_F(TwoFolders, ANewerReleaseOnOneMachineLeavesTheOthersTheirControls) {
  device_ = Device::cpu;
  add_machines(2);
  after_[0].record.measurements = {maker_.row(0.85)};
  after_[1].record.measurements[0].control_version = 2;
  EXPECT_THAT(those(slower), ElementsAre("node0"));
  EXPECT_THAT(those(inconclusive), ElementsAre("node1"));
}

TEST_F(TwoChecks, AMachineWhoseBenchIsMissingIsNotTheSame) {
  add_machines(3);
  make_check(after_[2].record, "2.1", "1");
  EXPECT_THAT(those(inconclusive), ElementsAre("node2"));
}

TEST_F(TwoChecks, AVariableExplainsOnlyItsOwnLibrarysFailure) {
  device_ = Device::cpu;
  add_checks(1);
  fail(after_[0].record);
  after_[0].record.machine->variables = {{"OPENBLAS_CORETYPE", "Bulldozer"}, {"MKL_CBWR", "AVX2"}};
  const Finding finding = result().findings.at(0);
  EXPECT_THAT(finding.evidence, Contains(HasSubstr("OPENBLAS_CORETYPE")));
  EXPECT_THAT(finding.evidence, Not(Contains(HasSubstr("MKL_CBWR"))));
}

}  // namespace
}  // namespace gpuvet::compare::fleet_test
