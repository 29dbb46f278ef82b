#include "reports/text/text_speed.h"

#include <gmock/gmock.h>

#include "core/base/text.h"
#include "reports/formats.h"
#include "reports/text/printable.h"
#include "reports/views/timeline_view.h"

namespace gpuvet::reports::speed_test {
namespace {

using testing::HasSubstr;
using testing::Not;

Measurement square(const char* backend, Device device, const char* dtype, int side, double rate,
                   double share) {
  const std::string length = std::to_string(side);
  return {.backend = backend,
          .dtype = dtype,
          .rate = rate,
          .verified = true,
          .outcome = Outcome::passed,
          .shape = length + "x" + length + "x" + length,
          .label = "square",
          .device = device,
          .device_index = device == Device::gpu ? std::optional(0) : std::nullopt,
          .share_of_peak = share};
}

Record two_devices() {
  Record record;
  record.command = "bench";
  record.measurements = {square("builtin", Device::cpu, "f32", 1024, 380, 0.8),
                         square("mkl", Device::cpu, "f32", 1024, 400, 0.85),
                         square("cublas", Device::gpu, "f32", 4096, 8100, 0.64),
                         square("cublas", Device::gpu, "f16", 4096, 24000, 0.94),
                         square("cublas", Device::gpu, "f32", 1024, 6000, 0.47)};
  return record;
}

std::string drawn(const Record& record, const Display& display = {}) {
  Terminal out(display);
  write_speed(out, record);
  return out.str();
}

TEST(TextSpeed, SetsTheCpuBesideTheGpuOnOneShape) {
  EXPECT_EQ(drawn(two_devices()), R"(
  Work             CPU          GPU             GPU/CPU  Of peak  Backends
  GEMM f32 1024^3  400 GFLOP/s  6,000 GFLOP/s   15.0x    47%      MKL / cuBLAS
  GEMM f32 4096^3               8,100 GFLOP/s            64%      cuBLAS
  GEMM f16 4096^3               24,000 GFLOP/s           94%      cuBLAS

  For every rate, add --verbose or -o report.html.
)");
  EXPECT_THAT(drawn(two_devices(), {.verbose = true}), HasSubstr("380 GFLOP/s"));
}

TEST(TextSpeed, FitsANarrowTerminal) {
  const std::string report = drawn(two_devices(), {.width = 48});
  for (const auto line : text::lines(report)) EXPECT_LE(display_width(line), 48U) << line;
  EXPECT_THAT(report, HasSubstr("6,000 GFLOP/s"));
}

TEST(TextSpeed, ShowsNoShareOfARoofThatCannotBeTrusted) {
  Record record = two_devices();
  record.measurements.resize(2);
  EXPECT_THAT(drawn(record), HasSubstr("85%"));
  EXPECT_THAT(render(Format::prometheus, record), HasSubstr("peak_ratio"));
  record.measurements[0].share_of_peak = 8.79;
  record.measurements[1].conditions = Conditions{.others_busy = 0.5};
  for (const bool verbose : {false, true}) {
    EXPECT_THAT(drawn(record, {.verbose = verbose}),
                testing::AllOf(Not(HasSubstr("879%")), Not(HasSubstr("85%"))));
  }
  EXPECT_THAT(render(Format::prometheus, record), Not(HasSubstr("peak_ratio")));
}

TEST(TextSpeed, GivesNoRatioToACpuThatWasBusy) {
  Record record = two_devices();
  record.measurements.back().speedup = 15;
  for (const Format format : {Format::text, Format::md}) {
    const auto report = [&] {
      return format == Format::text ? drawn(record, {.verbose = true}) : render(format, record);
    };
    record.measurements[1].conditions = Conditions{.others_busy = 0.1};
    EXPECT_THAT(report(), HasSubstr("15.0x"));
    record.measurements[1].conditions = Conditions{.others_busy = 0.5};
    EXPECT_THAT(report(), testing::AllOf(Not(HasSubstr("15.0x")), Not(HasSubstr("GPU/CPU"))));
  }
}

TEST(TextSpeed, AJobsMemoryIsDrawnAgainstItsCard) {
  Watch watch{.gpus = {{.memory_bytes = 8ULL << 30}}};
  for (const double at : {1.0, 2.0, 3.0})
    watch.timeline.push_back({.at = at, .gpu_memory_bytes = 2ULL << 30});
  EXPECT_EQ(tracks(watch).at(0).bars.at(0).height, 0.25);
}

}  // namespace
}  // namespace gpuvet::reports::speed_test
