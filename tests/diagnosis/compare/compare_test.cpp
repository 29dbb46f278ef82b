#include "diagnosis/compare/compare.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <deque>

#include "core/base/text.h"
#include "tests/diagnosis/compare/compare_samples.h"
#include "tests/support/diagnosed.h"

namespace gpuvet::compare {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

class Compare : public testing::Test {
 protected:
  // A CPU row and a GPU row. `gpu` slows the GPU's control too.
  Record& add(double cpu = 1, double gpu = 1) {
    const auto index = records_.size();
    Record& record = records_.emplace_back(
        Record{.command = "bench",
               .created = fmt::format("2025-01-01T{:02}:{:02}:00Z", index / 60, index % 60),
               .verdict = {VerdictStatus::gpu_works}});
    record.measurements = {maker_.row(cpu), maker_.row(1, gpu, Device::gpu)};
    record.machine = Machine{.id = "one"};
    record.machine->driver.nvml.answer.driver_version = Version{550, 54};
    record.measurements[1].conditions = {.clock_mhz = 1800, .power_limit_watts = 300};
    return record;
  }

  void add_fleet(int count) {
    for (int node = 0; node < count; ++node) add().machine->id = std::to_string(node);
  }

  Record result() const {
    std::vector<compare::Run> runs;
    runs.reserve(records_.size());
    for (const Record& one : records_) runs.push_back(run_of(one, fmt::format("r{}", runs.size())));
    Record record;
    compare_runs(std::move(runs), 0.05, record);
    return record;
  }

  text::Strings finding_ids() const { return ids_of(result().findings); }

  text::Strings changed(bool only_suspects = false) const {
    text::Strings names;
    const Record record = result();
    for (const Difference& one : record.compared->differences) {
      if (one.suspected || !only_suspects) names.push_back(one.name);
    }
    return names;
  }

  RowMaker maker_ = [] {
    RowMaker maker(1);
    maker.round_noise = 0.003;
    return maker;
  }();
  std::deque<Record> records_;
};

TEST_F(Compare, TheLargeControlJudgesOnlyWhereBothRecordsHaveIt) {
  // Memory is a fifth slower, which the small control does not feel.
  for (const double speed : {1.0, 0.8}) {
    for (Round& round : add(speed).measurements[0].rounds)
      round.large_control_seconds = 2 * round.seconds;
  }
  const auto cpu_row = [&] {
    const Record record = result();
    return *std::ranges::find(record.comparisons, Device::cpu, &Comparison::device);
  };
  EXPECT_NEAR(cpu_row().ratio_change.value_or(1), 0, 0.01);
  EXPECT_EQ(cpu_row().verdict, Change::inconclusive);
  for (Round& round : records_[0].measurements[0].rounds) round.large_control_seconds.reset();
  EXPECT_NEAR(cpu_row().ratio_change.value_or(1), -0.2, 0.01);
}

TEST_F(Compare, AFasterControlOfANewerReleaseSlowsNoLibrary) {
  add();
  Measurement& later = add().measurements[0];
  for (Round& round : later.rounds) *round.control_seconds *= 0.88;
  EXPECT_EQ(result().compared->verdict, Change::slower);
  later.control_version = 2;
  const Record record = result();
  EXPECT_EQ(record.compared->verdict, Change::inconclusive);
  EXPECT_THAT(record.comparisons.at(0).reason, HasSubstr("different control kernels"));
  EXPECT_EQ(record.comparisons.at(1).verdict, Change::same);  // The GPU's row.
}

TEST_F(Compare, AnOlderReleasesRecordLeavesTheLaterOnesTheirControls) {
  add();
  for (const double speed : {1.0, 1.0, 1.0, 0.88}) {
    Measurement& row = add(speed).measurements[0];
    row.control_version = 2;
    for (Round& round : row.rounds) round.large_control_seconds = 2 * *round.control_seconds;
  }
  EXPECT_THAT(finding_ids(), ElementsAre("slower-than-before"));
  EXPECT_NEAR(result().comparisons.at(0).ratio_change.value_or(0), -0.12, 0.01);
}

TEST(Threshold, IsAPercentageOrAShare) {
  for (const char* typed : {"5", "5%", "0.05", " 5 % ", "5.0", "0,05", ".05"}) {
    EXPECT_DOUBLE_EQ(parse_threshold(typed).value_or(0), 0.05) << typed;
  }
  EXPECT_DOUBLE_EQ(*parse_threshold("1"), 0.01);
  EXPECT_DOUBLE_EQ(*parse_threshold("0.5%"), 0.005);
  for (const char* typed : {"", "%", "0", "-5", "100", "five", "5x", "nan", "inf", "0.5"}) {
    EXPECT_FALSE(parse_threshold(typed)) << typed;
  }
}

TEST_F(Compare, TwinsAreTheSameAndRaiseNothing) {
  add();
  add().measurements[1].conditions->clock_mhz = 1785;
  EXPECT_EQ(result().compared->verdict, Change::same);
  EXPECT_EQ(result().verdict.status, VerdictStatus::gpu_works);
  EXPECT_THAT(finding_ids(), IsEmpty());
  EXPECT_THAT(changed(), IsEmpty());
}

TEST_F(Compare, ASlowerRowNamesTheChangeThatReachesIt) {
  add();
  Machine& machine = *add(0.8).machine;
  machine.variables = {{"OPENBLAS_CORETYPE", "Nehalem"}, {"DNNL_MAX_CPU_ISA", "SSE41"}};
  machine.driver.nvml.answer.driver_version = Version{560, 28};
  const Record record = result();
  EXPECT_EQ(record.verdict.status, VerdictStatus::broken);
  EXPECT_THAT(finding_ids(), ElementsAre("slower-than-before"));
  EXPECT_NEAR(record.comparisons[0].change, -0.2, 0.01);
  EXPECT_THAT(record.findings[0].evidence,
              Contains("likely cause: OPENBLAS_CORETYPE: Nehalem (new) (inferred)"));
  EXPECT_THAT(changed(), ElementsAre("NVIDIA driver", "DNNL_MAX_CPU_ISA", "OPENBLAS_CORETYPE"));
  EXPECT_THAT(changed(true), ElementsAre("OPENBLAS_CORETYPE"));
}

TEST_F(Compare, AVariableThatLimitsNothingLeavesTheBlameWithTheLibrary) {
  for (const double speed : {1.0, 0.8}) {
    Measurement& row = add(speed).measurements[0];
    row.backend = "onednn";
    row.implementation = speed < 1 ? "oneDNN 3.1" : "oneDNN 2.6";
  }
  std::string& limit = records_.back().machine->variables["ONEDNN_MAX_CPU_ISA"];
  for (const char* open : {"ALL", "default", ""}) {
    limit = open;
    EXPECT_THAT(changed(true), ElementsAre("onednn")) << open;
  }
  limit = "AVX2";
  EXPECT_THAT(changed(true), ElementsAre("ONEDNN_MAX_CPU_ISA"));
}

TEST_F(Compare, AFasterRowIsNoError) {
  add();
  add(1.3);
  EXPECT_EQ(result().compared->verdict, Change::faster);
  EXPECT_THAT(finding_ids(), IsEmpty());
}

TEST_F(Compare, ALowerPowerLimitOutranksANewDriverAndAHigherOneDoesNot) {
  add();
  Record& after = add(1, 0.8);
  after.machine->driver.nvml.answer.driver_version = Version{560, 28};
  after.measurements[1].conditions = {.clock_mhz = 1400, .power_limit_watts = 200};
  EXPECT_THAT(changed(true), ElementsAre("GPU 0 power limit"));
  after.measurements[1].conditions = {.clock_mhz = 1800, .power_limit_watts = 350};
  EXPECT_THAT(changed(true), ElementsAre("NVIDIA driver"));
}

TEST_F(Compare, ANarrowerLinkExplainsOnlyASlowerCopy) {
  add().measurements[1].conditions->pcie_lanes = 16;
  add(1, 0.8).measurements[1].conditions->pcie_lanes = 4;
  EXPECT_THAT(changed(), ElementsAre("GPU 0 PCIe lanes"));
  EXPECT_THAT(changed(true), IsEmpty());
  for (Record& record : records_) record.measurements[1].workload = Workload::bandwidth;
  EXPECT_THAT(changed(true), ElementsAre("GPU 0 PCIe lanes"));
}

TEST_F(Compare, NoCauseIsInvented) {
  add();
  add(0.8).machine->variables["PATH"] = "/bin";
  EXPECT_THAT(changed(true), IsEmpty());
  EXPECT_THAT(result().findings[0].evidence, Contains(HasSubstr("nothing that the records hold")));
}

TEST_F(Compare, PackagesAndFindingsAreListedAsTheyComeAndGo) {
  Record& before = add();
  before.python = {.packages = {{"numpy", "1.26"}, {"six", "1"}}};
  before.findings = {{.id = "mended"}, {.id = "stays", .summary = "41 C"}};
  Record& after = add();
  after.python = {.packages = {{"numpy", "2.2"}, {"six", "1"}}};
  after.findings = {{.id = "new"}, {.id = "stays", .summary = "43 C"}};
  EXPECT_THAT(changed(), ElementsAre("numpy", "mended", "new"));
}

TEST_F(Compare, ARowThatFailsNowIsARegressionAndOneThatFailedBeforeIsNot) {
  add();
  Measurement& row = add().measurements[0];
  row.verified = false;
  row.outcome = Outcome::failed;
  row.reason = "C[3,4] is NaN";
  EXPECT_THAT(finding_ids(), ElementsAre("row-now-fails"));
  EXPECT_THAT(result().findings[0].evidence, Contains("found: C[3,4] is NaN"));
  std::swap(records_[0].measurements, records_[1].measurements);
  EXPECT_THAT(finding_ids(), IsEmpty());
  EXPECT_THAT(result().compared->uncompared[0].reason, HasSubstr("NaN"));
}

TEST_F(Compare, AGpuThatIsGoneIsARegressionOnlyOnTheSameMachine) {
  add();
  Record& after = add();
  after.measurements[1] = {.backend = "cublas", .reason = "no GPU", .device = Device::gpu};
  EXPECT_THAT(finding_ids(), ElementsAre("row-now-fails"));
  after.interrupted = true;
  EXPECT_THAT(finding_ids(), IsEmpty());
  after.interrupted = false;
  after.machine->id = "another";
  EXPECT_THAT(finding_ids(), IsEmpty());
}

TEST_F(Compare, RowsOfOtherWorkAreListedAndNeverMatched) {
  add();
  Record& after = add(0.5, 0.5);
  after.measurements[0].threads = 1;
  after.measurements[1].simulated = true;
  const Record record = result();
  EXPECT_THAT(record.comparisons, IsEmpty());
  EXPECT_THAT(finding_ids(), ElementsAre("nothing-compared"));
  ASSERT_EQ(record.compared->uncompared.size(), 4);
  EXPECT_EQ(record.compared->uncompared[0].reason, "not in r0, which has another thread count");
  EXPECT_THAT(record.compared->uncompared[3].reason, HasSubstr("simulated"));
}

TEST_F(Compare, AReleasedRecordMeetsThePlainGemmAndLeavesDoubt) {
  add().measurements[0].rounds.clear();
  add().measurements[0].variant = "NN";
  EXPECT_EQ(result().comparisons.size(), 2);
  EXPECT_THAT(finding_ids(), ElementsAre("comparison-inconclusive"));
  EXPECT_THAT(result().findings[0].evidence, Contains(HasSubstr("no rounds")));
}

TEST_F(Compare, ALaterRecordGivenFirstIsPointedOut) {
  add();
  add().created = "2024-01-01T00:00:00Z";
  EXPECT_THAT(finding_ids(), ElementsAre("records-out-of-order"));
}

TEST_F(Compare, ATrendNamesTheRecordWhereItBegan) {
  for (int run = 0; run < 8; ++run) add();
  EXPECT_EQ(result().compared->mode, CompareMode::trend);
  EXPECT_THAT(finding_ids(), IsEmpty());
  for (int run = 0; run < 3; ++run) {
    add(1, 0.85).machine->driver.nvml.answer.driver_version = Version{560, 28};
  }
  std::swap(records_[0], records_[10]);
  EXPECT_THAT(finding_ids(), ElementsAre("slower-than-before"));
  EXPECT_THAT(result().verdict.summary, StartsWith("Since r8, cublas"));
  EXPECT_THAT(changed(true), ElementsAre("NVIDIA driver"));
}

TEST_F(Compare, ATrendCatchesItsLastRecordAndOnlyWarnsOnceThatIsOver) {
  for (int run = 0; run < 30; ++run) add();
  add(0.8);
  EXPECT_THAT(finding_ids(), ElementsAre("slower-than-before"));
  add();
  EXPECT_THAT(finding_ids(), ElementsAre("slow-record"));
  EXPECT_EQ(result().compared->records[30].slower_rows, 1);
}

TEST_F(Compare, MoreRecordsSettleWhatAPairCannot) {
  maker_.round_noise = 0.06;
  add();
  add(0.9);
  EXPECT_EQ(result().compared->verdict, Change::inconclusive);
  records_.clear();
  for (int run = 0; run < 30; ++run) add(run < 15 ? 1 : 0.9);
  EXPECT_EQ(result().compared->verdict, Change::slower);
}

TEST_F(Compare, TheSlowMachineAmongManyIsFoundAlone) {
  maker_.run_luck = 0.015;
  add_fleet(300);
  EXPECT_EQ(result().compared->mode, CompareMode::outliers);
  EXPECT_NE(result().compared->verdict, Change::slower);
  add(1, 0.8).measurements[1].conditions->power_limit_watts = 200;
  const Record record = result();
  ASSERT_EQ(std::ranges::count(record.comparisons, Change::slower, &Comparison::verdict), 1);
  EXPECT_EQ(record.findings[0].id, "slower-than-peers");
  EXPECT_EQ(record.comparisons[0].record, 300);
  EXPECT_THAT(changed(true), ElementsAre("GPU 0 power limit"));
}

TEST_F(Compare, OneOfThreeMachinesCanBeSlow) {
  add_fleet(2);
  add(1, 0.8);
  EXPECT_THAT(finding_ids(), ElementsAre("slower-than-peers"));
}

TEST_F(Compare, OtherHardwareIsNoOutlierButAFailureIs) {
  add_fleet(5);
  add(1, 0.3).measurements[1].device_name = "T4";
  EXPECT_THAT(finding_ids(), IsEmpty());
  EXPECT_THAT(result().compared->uncompared[0].reason, HasSubstr("on T4 only in r5"));
  records_[2].measurements[1].verified = false;
  records_[2].measurements[1].outcome = Outcome::crashed;
  EXPECT_THAT(finding_ids(), ElementsAre("row-now-fails"));
}

}  // namespace
}  // namespace gpuvet::compare
