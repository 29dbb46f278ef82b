#include "kernels/common/roof.h"

#include <gmock/gmock.h>

#include <limits>

#include "core/base/lists.h"
#include "kernels/backends/cpu/cpu_roof.h"
#include "kernels/backends/cuda/peaks.h"
#include "platform/hardware/cpu.h"

namespace gpuvet {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(CpuRoof, EveryKernelThatRunsHereMakesEveryStep) {
  std::vector kernels{&portable_fma, &widest_fma_kernel(detect_cpu())};
  if (has(detect_cpu().instructions, "avx512f")) kernels.push_back(&avx2_fma);
  ThreadTeam team(2);
  for (const FmaKernel* kernel : kernels) {
    std::vector<float> values(kernel->width, 1);
    kernel->run(values.data(), 2, 3, 4);
    EXPECT_THAT(values, testing::Each(61.0F)) << kernel->title;
    EXPECT_TRUE(measure_fma(*kernel, team, 0)) << kernel->title;
  }
}

TEST(CpuRoof, AKernelThatSkipsAStepOrYieldsNanHasNoRate) {
  const auto lazy = [](float* values, float factor, float addend, std::int64_t steps) {
    portable_fma.run(values, factor, addend, steps - 1);
  };
  const auto nan = [](float* values, float factor, float addend, std::int64_t steps) {
    portable_fma.run(values, factor, addend, steps);
    values[portable_fma.width - 1] = std::numeric_limits<float>::quiet_NaN();
  };
  ThreadTeam team(1);
  for (const FmaKernel& kernel :
       {FmaKernel{"lazy", portable_fma.width, lazy}, FmaKernel{"nan", portable_fma.width, nan}}) {
    const auto rate = measure_fma(kernel, team, 0);
    EXPECT_FALSE(rate) << kernel.title;
    EXPECT_EQ(rate.fault, MeasurementFault::wrong_value);
  }
}

TEST(CpuRoof, TakesTheWidestKernelThatTheCpuRuns) {
  EXPECT_EQ(&widest_fma_kernel({.instructions = {"avx2", "fma", "avx512f"}}), &avx512_fma);
  EXPECT_EQ(&widest_fma_kernel({.instructions = {"avx2", "fma"}}), &avx2_fma);
  EXPECT_EQ(&widest_fma_kernel({.instructions = {"avx2"}}), &portable_fma);
}

TEST(CpuRoof, HasMeasuredRatesAndClaimsNoPeak) {
  const Roof roof = *measure_roof(Device::cpu, {.threads = 2}, 0);
  EXPECT_EQ(roof.threads, 2);
  EXPECT_GT(roof.fma_gflops, 0);
  EXPECT_GT(roof.copy_gbps, 0);
  EXPECT_FALSE(roof.peak_gflops || roof.peak_gbps);
  EXPECT_THAT(roof.basis, HasSubstr("on 2 threads; no peak"));
}

TEST(CpuRoof, LeavesOutTheCopyWhereMemoryIsShort) {
  const Roof roof = *measure_roof(Device::cpu, {.host_bytes = 100 << 20}, 0);
  EXPECT_TRUE(roof.fma_gflops);
  EXPECT_FALSE(roof.copy_gbps);
}

Roof with_peaks(const cuda::PeakAttributes& gpu, double gflops = 1, double gbps = 1) {
  Roof roof{.fma_gflops = gflops, .copy_gbps = gbps};
  cuda::derive_peaks(gpu, roof);
  return roof;
}

constexpr cuda::PeakAttributes a100{80, 108, 1'410'000, 1'215'000, 5120, 2};
constexpr cuda::PeakAttributes rtx_3090{86, 82, 1'695'000, 9'751'000, 384, 64};

TEST(GpuPeaks, AreThoseOfTheDataSheets) {
  EXPECT_NEAR(*with_peaks(a100).peak_gflops, 19'500, 50);
  EXPECT_NEAR(*with_peaks(a100).peak_gbps, 1555, 1);
  EXPECT_EQ(with_peaks(a100).f64_share, 0.5);
  EXPECT_NEAR(*with_peaks(rtx_3090).peak_gflops, 35'600, 50);
  EXPECT_NEAR(*with_peaks(rtx_3090).peak_gbps, 936, 1);
  EXPECT_EQ(with_peaks(rtx_3090).basis,
            "82 SMs x 128 lanes x 2 x 1695 MHz; 384 bits x 2 x 9751 MHz");
}

TEST(GpuPeaks, TheLanesOfAnUnknownArchitectureAreInferred) {
  const cuda::PeakAttributes future{150, 100, 1'000'000};
  for (const auto& [measured, peak] :
       {std::pair{12'000, 12'800}, {18'000, 25'600}, {25'000, 25'600}, {50'000, 51'200}}) {
    EXPECT_EQ(with_peaks(future, measured).peak_gflops, peak) << measured;
  }
  EXPECT_THAT(with_peaks(future, 28'000).basis, HasSubstr("128 lanes (inferred"));
}

TEST(GpuPeaks, ASlowCardOfAKnownArchitectureKeepsItsPeak) {
  EXPECT_NEAR(*with_peaks(rtx_3090, 9000).peak_gflops, 35'600, 50);
  EXPECT_THAT(with_peaks(rtx_3090, 9000).basis, Not(HasSubstr("inferred")));
}

TEST(GpuPeaks, ACardThatBoostsPastItsClockRaisesThePeak) {
  const Roof roof = with_peaks(rtx_3090, 39'140);
  EXPECT_EQ(roof.peak_gflops, 39'140);
  EXPECT_THAT(roof.basis, HasSubstr("1695 MHz, raised by 10% to the measured rate"));
}

TEST(GpuPeaks, WhatTheDriverDoesNotTellIsAbsent) {
  const Roof roof = with_peaks({.compute_capability = 86});
  EXPECT_FALSE(roof.peak_gflops || roof.peak_gbps || roof.f64_share);
  EXPECT_THAT(roof.basis, HasSubstr("too little"));
}

}  // namespace
}  // namespace gpuvet
