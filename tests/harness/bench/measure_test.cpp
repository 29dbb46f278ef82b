#include "harness/bench/timing/measure.h"

#include <gmock/gmock.h>

#include <chrono>
#include <functional>
#include <thread>

#include "core/base/statistics.h"
#include "core/facts/control_work.h"
#include "harness/bench/measurement_rows.h"
#include "harness/bench/planning/guides.h"
#include "harness/bench/timing/sampling.h"
#include "kernels/backends/cpu/cpu_backends.h"
#include "kernels/suite.h"
#include "kernels/workloads/gemm/matrices.h"

namespace gpuvet {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

// The built-in backend, with a clock and faults of the test's choosing.
struct Rigged final : MeasureObserver {
  struct RiggedOperation final : Operation {
    Rigged& rig;
    std::unique_ptr<Operation> real;

    RiggedOperation(Rigged& owner, const Task& task)
        : rig(owner), real(std::move(rig.builtin.prepare(task)->operation)) {}
    Status load(Inputs inputs, std::uint64_t seed) override {
      return rig.computes ? real->load(inputs, seed) : Done{};
    }
    Result<double> run(int repeats) override {
      if (!rig.computes) std::this_thread::sleep_for(repeats * std::chrono::milliseconds(1));
      return !rig.computes || real->run(repeats) ? rig.clock(repeats) : 0;
    }
    Verification verify() override {
      if (++rig.checks == rig.failing_check)
        return std::optional(Mismatch{.detail = "C[7][77] is off"});
      return rig.computes ? real->verify() : std::optional<Mismatch>();
    }
  };

  Engine builtin = *open_builtin_cpu({});
  BackendDescription description{.implementation = "rigged"};
  std::function<Result<double>(int)> clock = [](int repeats) { return 0.5 * repeats; };
  bool computes = true;
  int checks = 0;
  int failing_check = 0;
  Measurement row;
  Task chosen;

  void update(const Measurement& latest, const Task& task) override {
    row = latest;
    chosen = task;
  }
  void allow(double /*seconds*/) override {}
  Round time_controls(bool for_large_row) override {
    return for_large_row ? Round{0, 0.25, 4, 5, 0.125} : Round{0, 0.25};
  }

  Measurement measure(const BenchRequest& request = {.keeps_size = true,
                                                     .launch_seconds = 1e9,
                                                     .seconds = 0.01},
                      const GemmShape& shape = {50, 100, 200}) {
    const Engine engine{description, [this](const Task& task) -> Result<Prepared> {
                          return Prepared{std::make_unique<RiggedOperation>(*this, task)};
                        }};
    measure_task(engine, gemm_task(shape, Dtype::f32), request, *this);
    return row;
  }
};

void expect_no_rate(const Measurement& row, Outcome outcome) {
  EXPECT_EQ(row.outcome, outcome);
  EXPECT_FALSE(row.verified || row.rate || row.seconds || !row.samples.empty() ||
               !row.rounds.empty());
}

TEST(Measure, RateComesFromTheBackendsOwnClock) {
  const Measurement row = Rigged().measure();
  EXPECT_TRUE(row.verified);
  EXPECT_EQ(row.shape, "50x100x200");
  EXPECT_GE(row.samples.size(), 3U);
  EXPECT_THAT(row.samples, Each(0.5));
  EXPECT_DOUBLE_EQ(*row.rate, 2e6 / 0.5 / 1e9);
  EXPECT_EQ(row.rounds.at(0).control_seconds, 0.25);
  EXPECT_EQ(row.control_version, cpu_control::version);
}

TEST(Measure, OnlyALargeRowOfSeveralRoundsGetsTheLargeControls) {
  const auto round_of = [](bool has_rounds, const GemmShape& shape) {
    const BenchRequest request{.round = 1, .seconds = 1e-9, .has_rounds = has_rounds};
    Rigged backend;
    backend.computes = false;
    return backend.measure(request, shape).rounds.at(0);
  };
  const Round large = round_of(true, {700, 700, 700});
  EXPECT_EQ(large.large_control_seconds, 4);
  EXPECT_EQ(large.team_control_seconds, 5);
  EXPECT_EQ(large.clock_control_seconds, 0.125);
  EXPECT_EQ(large.control_seconds, 0.25);
  EXPECT_FALSE(round_of(false, {700, 700, 700}).large_control_seconds);
  EXPECT_FALSE(round_of(true, {600, 600, 600}).large_control_seconds);
}

TEST(Measure, AWrongValueInEitherResultLeavesNoRate) {
  for (const int check : {1, 2}) {
    Rigged backend;
    backend.failing_check = check;
    const Measurement row = backend.measure();
    expect_no_rate(row, Outcome::failed);
    EXPECT_EQ(row.fault, MeasurementFault::wrong_value);
    EXPECT_THAT(row.reason, HasSubstr("C[7][77]"));
  }
}

TEST(Measure, AWrongValueInALaterRoundTakesTheRateOfAll) {
  Rigged backend;
  Measurement row = backend.measure();
  const BenchRequest later{.round = 1, .seconds = 0.01};
  add_round(row, backend.measure(later), backend.chosen);
  EXPECT_TRUE(row.verified);
  EXPECT_EQ(row.rounds.size(), 2U);
  backend.failing_check = backend.checks + 1;
  add_round(row, backend.measure(later), backend.chosen);
  expect_no_rate(row, Outcome::failed);
}

TEST(Measure, EachStretchOfABurnIsVerified) {
  const BenchRequest burn{.keeps_size = true, .launch_seconds = 1e9, .seconds = 0.1, .burns = true};
  Rigged backend;
  EXPECT_EQ(std::ssize(backend.measure(burn).burn) + 1, backend.checks);
  backend.failing_check = backend.checks + 2;
  expect_no_rate(backend.measure(burn), Outcome::failed);
}

TEST(Measure, AnErrorOrAnImpossibleTimeLeavesNoRate) {
  for (const Result<double>& answer : {Result<double>(Error{"lost"}), Result<double>(0.0)}) {
    Rigged backend;
    backend.clock = [&](int /*repeats*/) { return answer; };
    const Measurement row = backend.measure();
    expect_no_rate(row, Outcome::failed);
    EXPECT_EQ(row.fault, MeasurementFault::vendor_error);
  }
}

TEST(Measure, ASizeThatTheGpuCannotHoldIsSkipped) {
  Rigged backend;
  backend.description.free_device_bytes = 1000;
  const Measurement row = backend.measure();
  expect_no_rate(row, Outcome::skipped);
  EXPECT_THAT(row.reason, HasSubstr("the GPU has 1000"));
}

TEST(Measure, ChosenSizeRespectsTimeAndMemory) {
  const auto size = [](double launch_seconds, std::uint64_t bytes, Device device = Device::cpu) {
    return Rigged()
        .measure({.row = {.device = device},
                  .backend = {.host_bytes = bytes},
                  .launch_seconds = launch_seconds},
                 {512, 512, 512})
        .shape;
  };
  EXPECT_EQ(size(0, 1 << 30, Device::gpu), "64x64x64");
  // However slow a busy CPU seems.
  EXPECT_EQ(size(0, 1 << 30), "512x512x512");
  EXPECT_EQ(size(1e9, 1 << 20), "256x256x256");
  EXPECT_EQ(size(1e9, 1 << 30), "512x512x512");
}

TEST(Measure, AGivenSizeThatWouldTakeTooLongIsCutIntoPieces) {
  for (const double launch_seconds : {1e-7, 1e9}) {
    Rigged backend;
    EXPECT_EQ(
        backend.measure({.keeps_size = true, .launch_seconds = launch_seconds}, {256, 256, 256})
            .shape,
        "256x256x256");
    EXPECT_EQ(backend.chosen.pieces > 1, launch_seconds < 1);
  }
}

TEST(Rows, AreHeldToTheRoofThatBoundsThem) {
  const Roof roof{
      .fma_gflops = 100, .copy_gbps = 10, .peak_gflops = 200, .peak_gbps = 40, .f64_share = 0.5};
  const auto judged = [&](const GemmShape& shape, Dtype dtype) {
    const Task task = gemm_task(shape, dtype);
    Measurement row = row_for({.seconds = 0.04}, task);
    add_expectation(row, gemm_suite().work_of(task), roof);
    return row;
  };
  EXPECT_DOUBLE_EQ(*judged({1000, 1000, 1000}, Dtype::f32).expected_rate, 100);
  EXPECT_DOUBLE_EQ(*judged({1000, 1000, 1000}, Dtype::f32).share_of_peak, 0.25);
  EXPECT_DOUBLE_EQ(*judged({1000, 1000, 1000}, Dtype::f64).share_of_peak, 0.5);
  // Two operations for every four bytes.
  EXPECT_NEAR(*judged({1, 4096, 4096}, Dtype::f32).expected_rate, 5, 0.01);
  EXPECT_FALSE(judged({1000, 1000, 1000}, Dtype::tf32).share_of_peak);
}

// The share of the peak of a 4096 cube at `gflops`, on a card whose FP32 peak is `peak`.
std::optional<double> share_on(const Gpu& gpu, double peak, Dtype dtype, double gflops) {
  const Task task = gemm_task({4096, 4096, 4096}, dtype);
  const Work work = gemm_suite().work_of(task);
  Measurement row = row_for({.seconds = work.amount / gflops}, task);
  add_expectation(row, work, {.fma_gflops = peak, .peak_gflops = peak, .f64_share = 0.5},
                  tensor_rates_of(gpu));
  return row.share_of_peak;
}

TEST(Rows, TensorCoresHaveThePeaksOfTheDataSheets) {
  struct Sheet {
    const char* name;
    Version capability;
    double f32;
    Dtype dtype;
    double tflops;
  };
  for (const Sheet& sheet :
       std::vector<Sheet>{{"Tesla V100-SXM2-16GB", {7, 0}, 15.7, Dtype::f16, 125},
                          {"Tesla T4", {7, 5}, 8.1, Dtype::f16, 65},
                          {"NVIDIA GeForce RTX 2080 Ti", {7, 5}, 13.4, Dtype::f16, 53.8},
                          {"NVIDIA A100-SXM4-40GB", {8, 0}, 19.5, Dtype::tf32, 156},
                          {"NVIDIA A100-SXM4-40GB", {8, 0}, 19.5, Dtype::f64, 19.5},
                          {"NVIDIA GeForce RTX 3090", {8, 6}, 35.6, Dtype::bf16, 71},
                          {"NVIDIA A10", {8, 6}, 31.2, Dtype::bf16, 125},
                          {"NVIDIA GeForce RTX 4090", {8, 9}, 82.6, Dtype::tf32, 82.6},
                          {"NVIDIA L40", {8, 9}, 90.5, Dtype::f16, 181},
                          {"NVIDIA L40S", {8, 9}, 91.6, Dtype::f16, 362},
                          {"NVIDIA H100 PCIe", {9, 0}, 51.2, Dtype::f64, 51},
                          {"NVIDIA GeForce RTX 5090", {12, 0}, 104.8, Dtype::f16, 209.5}}) {
    const Gpu gpu{.name = sheet.name, .compute_capability = sheet.capability};
    EXPECT_NEAR(share_on(gpu, 1000 * sheet.f32, sheet.dtype, 500 * sheet.tflops).value_or(0), 0.5,
                0.01)
        << sheet.name;
  }
}

TEST(Rows, ACardWithoutKnownTensorCoresHasNoPeakInHalfTypes) {
  for (const Gpu& gpu : {Gpu{.name = "NVIDIA GeForce GTX 1660", .compute_capability = {7, 5}},
                         Gpu{.name = "NVIDIA T400", .compute_capability = {7, 5}},
                         Gpu{.name = "NVIDIA GeForce RTX 9090", .compute_capability = {15, 0}}}) {
    EXPECT_FALSE(share_on(gpu, 5000, Dtype::f16, 1000)) << gpu.name;
  }
}

TEST(Rows, ARateAboveItsPeakHasNoShare) {
  EXPECT_TRUE(share_on({}, 100, Dtype::f32, 99));
  EXPECT_FALSE(share_on({}, 100, Dtype::f32, 879));
}

TEST(Rows, ACpuRowOfTheSameShapeComesBeforeAFasterOne) {
  std::vector<Measurement> rows{{.rate = 10, .shape = "8x8x8"},
                                {.rate = 20, .shape = "9x9x9"},
                                {.rate = 500, .shape = "8x8x8", .device = Device::gpu}};
  add_speedups(rows);
  EXPECT_EQ(rows[2].speedup, 50);
}

TEST(Rows, AGpuIsSetBesideTheFastestCpuRowOfTheSameWork) {
  std::vector<Measurement> rows{
      {.rate = 10, .variant = "forward"},
      {.rate = 20, .variant = "forward"},
      {.rate = 99, .variant = "backward"},
      {.dtype = "f16", .rate = 900, .variant = "forward", .device = Device::gpu},
      {.rate = 500, .variant = "forward, searched", .device = Device::gpu}};
  add_speedups(rows);
  EXPECT_FALSE(rows[3].speedup);
  EXPECT_EQ(rows[4].speedup, 25);
}

TEST(Rows, ConditionsAverageTheClockAndKeepTheWidestLink) {
  std::optional<Conditions> total =
      Conditions{.readings = 3, .clock_mhz = 2000, .pcie_generation = 4};
  add_conditions(
      total, {.readings = 1, .clock_mhz = 1000, .throttled = {{"heat", 1}}, .pcie_generation = 1});
  EXPECT_EQ(total->clock_mhz, 1750);
  EXPECT_EQ(total->throttled.at("heat"), 0.25);
  EXPECT_EQ(total->pcie_generation, 4);
}

TEST(Guides, TheRightTimeIsThatOfAGemm) {
  const std::vector<Measurement> rows{{.seconds = 2, .rate = 10},
                                      {.workload = Workload::conv, .seconds = 1, .rate = 99}};
  EXPECT_EQ(guide_timings(presets[0], 64, {}, "", rows).at(0).correct, 2);
}

TEST(Sampling, GoogleBenchmarkFindsTheBatchAndRepeatsIt) {
  std::vector<int> batches;
  Sampling sampling{.least_batch_seconds = 0.5, .most_samples = 4};
  sampling.run_batch = [&](int operations) -> Result<Batch> {
    batches.push_back(operations);
    return Batch{{.seconds = 1.0 * operations, .control_seconds = 7}, operations * 0.01};
  };
  const auto samples = *collect_samples(sampling);
  EXPECT_THAT(batches, ElementsAre(1, 10, 70, 70, 70, 70));
  ASSERT_EQ(samples.size(), 4U);
  EXPECT_EQ(samples[0].seconds, 70);
  EXPECT_EQ(samples[0].control_seconds, 7);

  batches.clear();
  sampling.is_enough = [](const std::vector<Sample>& so_far) { return so_far.size() == 2; };
  EXPECT_EQ(collect_samples(sampling)->size(), 2U);
  EXPECT_THAT(batches, ElementsAre(1, 10, 70, 70));
}

TEST(Sampling, StopsAtAnErrorAndTakesMedians) {
  int taken = 0;
  const auto failing = [&](int) -> Result<Batch> { return Error{std::to_string(++taken)}; };
  EXPECT_EQ(collect_samples({0.5, 3, failing}).error().message, "1");
  EXPECT_EQ(median({9, 1, 2}), 2);
  EXPECT_EQ(median({9, 1, 2, 4}), 3);
  EXPECT_EQ(noise_of_median({5, 5, 5, 500}), 0);
  EXPECT_NEAR(noise_of_median({99, 99, 101, 101}), 0.0093, 1e-4);
}

}  // namespace
}  // namespace gpuvet
