#include <gmock/gmock.h>

#include "tests/support/diagnosed.h"

namespace gpuvet {
namespace {

using testing::Contains;
using testing::HasSubstr;

std::string warns_of(const std::string& id) { return "warning[" + id + "]"; }
std::string notes(const std::string& id) { return "note[" + id + "]"; }

// An RTX 3060 that is as fast as it should be. Its link rests during the GEMM.
class SpeedRules : public testing::Test {
 protected:
  SpeedRules() {
    Measurement row{.backend = "cublas",
                    .seconds = 0.017,
                    .rate = 8100,
                    .verified = true,
                    .shape = "4096x4096x4096",
                    .device = Device::gpu,
                    .device_name = "RTX 3060",
                    .device_index = 0,
                    .share_of_peak = 0.64,
                    .conditions = Conditions{.readings = 20,
                                             .clock_mhz = 1850,
                                             .max_clock_mhz = 2100,
                                             .power_limit_watts = 170,
                                             .default_power_limit_watts = 170,
                                             .pcie_generation = 1,
                                             .max_pcie_generation = 4,
                                             .pcie_lanes = 16,
                                             .max_pcie_lanes = 16,
                                             .others_busy = 0.05}};
    facts.measurements.push_back(row);
    row.workload = Workload::bandwidth;
    row.variant = "pinned to device";
    row.conditions->pcie_generation = 4;
    facts.measurements.push_back(row);
  }

  Measurement& gemm() { return facts.measurements[0]; }
  Conditions& link() { return *facts.measurements[1].conditions; }

  Findings findings() const { return diagnosed(facts, "speed/").findings; }

  std::string said() const {
    std::string words;
    for (const Finding& finding : findings())
      words += name_of(finding.severity) + "[" + finding.id + "]";
    return words;
  }

  void burn(const std::vector<double>& rates) {
    gemm().burn.clear();
    for (const double rate : rates) gemm().burn.push_back({.at = 1, .rate = rate});
  }

  Facts facts{.question = {Inquiry::bench, Device::gpu},
              .machine = Machine{.cpu = {.logical_cores = 64}}};
};

TEST_F(SpeedRules, AHealthyGpuAndASlowPcieGenerationAtIdleRaiseNothing) {
  EXPECT_EQ(said(), "");
  facts.measurements.pop_back();
  EXPECT_EQ(said(), "");
}

TEST_F(SpeedRules, ThrottlingCountsOnceItLasts) {
  gemm().conditions->throttled = {{"heat", 0.1}, {"hardware", 0.05}};
  EXPECT_EQ(said(), "");
  gemm().conditions->throttled = {{"heat", 0.5}};
  EXPECT_EQ(said(), warns_of("gpu-too-hot"));
  EXPECT_THAT(findings()[0].evidence, Contains("clock: 1850 MHz, of at most 2100"));
  gemm().conditions->readings = 2;
  EXPECT_EQ(said(), "");
}

TEST_F(SpeedRules, HeatMustShowInTheClockAndMoreSoOnACoolChip) {
  Conditions& seen = *gemm().conditions;
  seen.throttled = {{"heat", 1}};
  seen.celsius = 88;
  EXPECT_EQ(said(), warns_of("gpu-too-hot"));
  seen.celsius = 50;
  EXPECT_EQ(said(), "");
  seen.clock_mhz = 1000;
  EXPECT_THAT(findings().at(0).summary, HasSubstr("its chip is cool"));
  seen.clock_mhz = 2100;
  EXPECT_EQ(said(), "");
  seen.celsius = 88;
  EXPECT_EQ(said(), "");
  seen.clock_mhz.reset();
  EXPECT_EQ(said(), warns_of("gpu-too-hot"));
}

TEST_F(SpeedRules, AHardwareSlowdownMustShowInTheClock) {
  gemm().conditions->throttled = {{"hardware", 0.5}};
  EXPECT_EQ(said(), "");
  gemm().conditions->clock_mhz = 1300;
  EXPECT_EQ(said(), warns_of("gpu-power-brake"));
}

TEST_F(SpeedRules, ThePowerLimitIsAWarningOnlyBelowItsDefault) {
  gemm().conditions->throttled = {{"power-cap", 1}};
  EXPECT_EQ(said(), notes("gpu-power-limited"));
  gemm().conditions->power_limit_watts = 100;
  EXPECT_EQ(said(), warns_of("gpu-power-limited"));
  EXPECT_THAT(findings()[0].fix, HasSubstr("nvidia-smi -pl 170"));
}

TEST_F(SpeedRules, ACardThatDrawsLittleAtItsLowestClockIsNotAtItsLimit) {
  Conditions& seen = *gemm().conditions;
  seen.throttled = {{"power-cap", 1}};
  seen.watts = 25;
  EXPECT_EQ(said(), notes("gpu-power-limited"));
  EXPECT_THAT(findings()[0].summary, HasSubstr("drew only 25 W"));
  seen.clock_mhz = 210;
  EXPECT_EQ(said(), warns_of("gpu-power-limited"));
  EXPECT_THAT(findings()[0].summary, HasSubstr("drew only 25 W"));
  seen.watts = 168;
  EXPECT_EQ(said(), notes("gpu-power-limited"));
  EXPECT_THAT(findings()[0].summary, HasSubstr("at its power limit"));
}

TEST_F(SpeedRules, OnlyTheLimitedCardOfSeveralIsRestored) {
  gemm().conditions->throttled = {{"power-cap", 1}};
  gemm().conditions->power_limit_watts = 100;
  Driver& driver = facts.machine->driver;
  driver.cuda.answer.gpus = {{.pci_address = "0000:41:00.0"}};
  driver.nvml.answer.gpus = driver.cuda.answer.gpus;
  const auto fix = [&] { return findings().at(0).fix; };
  EXPECT_THAT(fix(), HasSubstr("nvidia-smi -pl 170"));
  driver.nvml.answer.gpus.push_back({.index = 1, .pci_address = "0000:01:00.0"});
  EXPECT_THAT(fix(), HasSubstr("nvidia-smi -i 0000:41:00.0 -pl 170"));
  facts.measurements.emplace_back(Measurement(gemm())).device_index = 1;
  EXPECT_EQ(said(), warns_of("gpu-power-limited"));
  EXPECT_THAT(fix(), HasSubstr("nvidia-smi -pl 170"));
}

TEST_F(SpeedRules, AHotCardIsNotSentToItsPowerSupply) {
  Conditions& seen = *gemm().conditions;
  seen.throttled = {{"heat", 1}, {"power-cap", 1}};
  seen.celsius = 95;
  seen.clock_mhz = 400;
  seen.watts = 60;
  EXPECT_EQ(said(), warns_of("gpu-too-hot"));
  seen.power_limit_watts = 100;
  EXPECT_EQ(said(), warns_of("gpu-too-hot") + warns_of("gpu-power-limited"));
}

TEST_F(SpeedRules, TheOtherHotCardsTakeOneLineAboveTheReadings) {
  gemm().conditions->throttled = {{"heat", 1}};
  EXPECT_THAT(findings().at(0).evidence.at(0), testing::StartsWith("found:"));
  for (const int index : {1, 2, 5})
    facts.measurements.emplace_back(Measurement(gemm())).device_index = index;
  ASSERT_EQ(said(), warns_of("gpu-too-hot"));
  EXPECT_EQ(findings()[0].evidence.at(0), "also on: GPU 1, 2 and 5");
  EXPECT_THAT(findings()[0].evidence.at(1), testing::StartsWith("found:"));
}

TEST_F(SpeedRules, TheSlowestOfSeveralHotCardsLeads) {
  gemm().conditions->throttled = {{"heat", 1}};
  for (const int index : {1, 2}) {
    Measurement& row = facts.measurements.emplace_back(Measurement(gemm()));
    row.device_index = index;
    row.conditions->clock_mhz = 1850 - 500 * index;
  }
  const Finding finding = findings().at(0);
  EXPECT_THAT(finding.summary, HasSubstr("GPU 2"));
  EXPECT_EQ(finding.evidence.at(0), "also on: GPU 0 and 1");
  EXPECT_EQ(finding.evidence.at(2), "clock: 850 MHz, of at most 2100");
}

TEST_F(SpeedRules, TheBrakeOfAHotCardPointsToItsCoolingFirst) {
  Conditions& seen = *gemm().conditions;
  seen.throttled = {{"hardware", 1}};
  seen.clock_mhz = 600;
  seen.celsius = 55;
  EXPECT_THAT(findings().at(0).fix, testing::StartsWith("check the power supply"));
  seen.celsius = 95;
  EXPECT_THAT(findings().at(0).fix, HasSubstr("fans"));
}

TEST_F(SpeedRules, ALaptopsEightLanesAreANoteAndFourAWarning) {
  link().pcie_lanes = 8;
  EXPECT_EQ(said(), notes("pcie-link-narrow"));
  link().pcie_lanes = 4;
  EXPECT_EQ(said(), warns_of("pcie-link-narrow"));
  EXPECT_THAT(findings()[0].evidence[0], HasSubstr("PCIe 4 x4 under load"));
  link().pcie_lanes = 16;
  link().pcie_generation = 1;
  EXPECT_EQ(said(), warns_of("pcie-link-narrow"));
}

TEST_F(SpeedRules, ALowRateIsBlamedOnItsCauseWhereThereIsOne) {
  gemm().share_of_peak = 0.2;
  EXPECT_EQ(said(), warns_of("gpu-below-expected"));
  gemm().conditions->others_busy = 0.9;
  EXPECT_EQ(said(), warns_of("gpu-shared"));
}

TEST_F(SpeedRules, ACardOfLowPowerIsHeldToTheClockThatItRunsAt) {
  gemm().share_of_peak = 0.3;
  gemm().conditions->clock_mhz = 900;
  gemm().conditions->throttled = {{"power-cap", 1}};
  EXPECT_EQ(said(), notes("gpu-power-limited"));

  gemm().share_of_peak = 0.64;
  gemm().conditions->max_clock_mhz = 0;
  EXPECT_EQ(said(), notes("gpu-power-limited"));
}

TEST_F(SpeedRules, ASmallGemmSaysNothingOfThePeak) {
  gemm().share_of_peak = 0.02;
  gemm().seconds = 1e-5;
  EXPECT_EQ(said(), "");
}

class SpeedVerdict : public SpeedRules {
 protected:
  SpeedVerdict() {
    facts.machine->driver.cuda.answer.gpus = {{.name = "RTX 3060", .compute_capability = {8, 6}}};
    facts.measurements.push_back({.backend = "mkl",
                                  .seconds = 0.339,
                                  .rate = 405,
                                  .verified = true,
                                  .shape = "4096x4096x4096",
                                  .conditions = Conditions{.readings = 5, .others_busy = 0.1}});
  }
  Version& capability() { return facts.machine->driver.cuda.answer.gpus[0].compute_capability; }
  Measurement& cpu() { return facts.measurements[2]; }
  std::string headline() const { return diagnosed(facts, "speed/").verdict.summary; }
};

TEST_F(SpeedVerdict, SaysThatACardIsFastAndHowManyTimesTheCpu) {
  EXPECT_EQ(headline(),
            "The GPU's results are right. GPU 0 (RTX 3060) is as fast as it should be, at 64% of "
            "its FP32 peak. It is 20 times as fast as the CPU in f32 GEMM at 4096x4096x4096.");
  cpu().shape = "1024x1024x1024";
  EXPECT_THAT(headline(), HasSubstr("each at its own size"));
}

TEST_F(SpeedVerdict, ACardAt43PercentDoesNotPassInSilence) {
  gemm().share_of_peak = 0.43;
  EXPECT_EQ(said(), warns_of("gpu-below-expected"));
  EXPECT_THAT(headline(), HasSubstr("slower than it should be, at 43%"));
  gemm().conditions->throttled = {{"power-cap", 1}};
  gemm().conditions->clock_mhz = 1200;
  EXPECT_THAT(headline(), HasSubstr("as fast as its power limit allows, at 43%"));
}

TEST_F(SpeedVerdict, ThePowerLimitIsNoExcuseForAHotCardOrOneFarBelowIt) {
  gemm().share_of_peak = 0.3;
  Conditions& seen = *gemm().conditions;
  seen.throttled = {{"power-cap", 1}};
  seen.clock_mhz = 800;
  seen.watts = 168;
  EXPECT_THAT(headline(), HasSubstr("as fast as its power limit allows"));
  seen.throttled["power-cap"] = 0.05;
  EXPECT_THAT(headline(), HasSubstr("slower than it should be"));
  seen.throttled["power-cap"] = 1;
  seen.watts = 40;
  EXPECT_THAT(headline(), HasSubstr("slower than most cards of its kind"));
  seen.clock_mhz = 650;
  EXPECT_THAT(headline(), HasSubstr("slower than it should be"));
  seen.watts = 168;
  seen.throttled["heat"] = 1;
  EXPECT_THAT(headline(), HasSubstr("slower than it should be"));
}

TEST_F(SpeedVerdict, WithoutItsClockACardMayBeAtItsPowerLimit) {
  gemm().conditions.reset();
  gemm().share_of_peak = 0.41;
  EXPECT_EQ(said(), "");
  EXPECT_THAT(headline(), HasSubstr("slower than most cards of its kind, at 41%"));
  gemm().share_of_peak = 0.2;
  EXPECT_EQ(said(), warns_of("gpu-below-expected"));
}

TEST_F(SpeedVerdict, NoPowerLimitExcusesATenthOfThePeak) {
  gemm().share_of_peak = 0.1;
  gemm().conditions->clock_mhz = 300;
  gemm().conditions->throttled = {{"power-cap", 1}};
  EXPECT_THAT(headline(), HasSubstr("slower than it should be, at 10%"));
  EXPECT_THAT(said(), HasSubstr(warns_of("gpu-below-expected")));
}

TEST_F(SpeedVerdict, WhatIsUsualDependsOnTheArchitecture) {
  gemm().share_of_peak = 0.53;
  EXPECT_THAT(headline(), HasSubstr("as fast as it should be"));
  capability() = {8, 0};
  EXPECT_THAT(headline(), HasSubstr("slower than most cards of its kind"));
  EXPECT_EQ(said(), "");
  capability() = {15, 0};
  EXPECT_THAT(headline(), HasSubstr("is not known"));
  gemm().backend = "builtin";
  EXPECT_THAT(headline(), HasSubstr("was not judged"));
}

TEST_F(SpeedVerdict, OfSeveralCardsItNamesTheSlowest) {
  Measurement second = gemm();
  second.device_index = 1;
  second.share_of_peak = 0.3;
  facts.measurements.push_back(second);
  EXPECT_THAT(headline(),
              HasSubstr("GPU 1 (RTX 3060), the slowest of 2, is slower than it should"));
}

TEST_F(SpeedVerdict, ABusyCpuIsNoBaseline) {
  EXPECT_EQ(said(), "");
  cpu().conditions->others_busy = 0.6;
  EXPECT_EQ(said(), notes("cpu-too-busy"));
  EXPECT_THAT(headline(), testing::AllOf(HasSubstr("too busy"), testing::Not(HasSubstr("times"))));
  cpu().conditions->readings = 1;
  EXPECT_EQ(said(), "");
}

TEST_F(SpeedVerdict, AnExpectedGpuMustBeMeasured) {
  const auto ids = [&] { return ids_of(diagnosed(facts, "driver/unmeasured_gpu").findings); };
  EXPECT_THAT(ids(), testing::IsEmpty());
  facts.measurements = {cpu()};
  EXPECT_THAT(ids(), testing::ElementsAre("gpu-not-measured"));
  facts.question.expected.reset();
  EXPECT_THAT(ids(), testing::IsEmpty());
  EXPECT_THAT(headline(), HasSubstr("The CPU reaches 405 GFLOP/s"));
}

TEST_F(SpeedRules, AFallOverTimeIsToldFromADip) {
  burn({100, 99, 60, 98, 97, 99, 70, 99});
  EXPECT_EQ(said(), "");
  burn({100, 99, 95, 90, 85, 80, 75, 75});
  EXPECT_EQ(said(), warns_of("rate-falls"));
  EXPECT_THAT(findings()[0].summary, HasSubstr("25% slower"));
}

TEST_F(SpeedRules, ThreadsAreHeldToTheQuota) {
  Machine& machine = *facts.machine;
  machine.variables["OMP_NUM_THREADS"] = "4";
  EXPECT_EQ(said(), "");
  machine.cpu.quota_cores = 3.5;
  EXPECT_EQ(said(), "");
  machine.variables["MKL_NUM_THREADS"] = "64";
  EXPECT_EQ(said(), warns_of("threads-over-quota"));
  EXPECT_THAT(findings()[0].fix, HasSubstr("MKL_NUM_THREADS=4"));
  machine.variables.clear();
  EXPECT_EQ(said(), notes("threads-over-quota"));
  facts.measurements.push_back({.backend = "onednn", .threads = 64});
  EXPECT_EQ(said(), warns_of("threads-over-quota"));
}

TEST_F(SpeedRules, AVariableThatHalvesOpenblasIsNamedWithItsLoss) {
  facts.machine->variables["OPENBLAS_CORETYPE"] = "Haswell";
  facts.measurements = {
      {.backend = "openblas", .rate = 95, .figures = {{"rate without OPENBLAS_CORETYPE", 100}}}};
  EXPECT_EQ(said(), "");
  facts.measurements[0].rate = 50;
  EXPECT_EQ(said(), warns_of("old-cpu-kernels"));
  EXPECT_THAT(findings()[0].summary,
              HasSubstr("OPENBLAS_CORETYPE=Haswell makes OpenBLAS 50% slower"));
}

TEST_F(SpeedRules, TheBatteryExplainsALowRate) {
  facts.machine->on_battery = true;
  gemm().share_of_peak = 0.2;
  EXPECT_EQ(said(), warns_of("on-battery"));
  facts.question.expected = Device::cpu;
  EXPECT_EQ(findings().at(0).severity, Severity::note);
}

}  // namespace
}  // namespace gpuvet
