#include "reports/json/gbench_report.h"

#include <gmock/gmock.h>

#include "core/base/json.h"
#include "tests/support/record_of.h"

namespace gpuvet::reports::gbench_test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

Measurement timed_row() {
  return {.backend = "cublas",
          .seconds = 2e-3,
          .rate = 100,
          .verified = true,
          .outcome = Outcome::passed,
          .shape = "8x8x8",
          .variant = "forward NHWC",
          .device = Device::gpu,
          .device_index = 1,
          .samples = {1e-3, 2e-3, 6e-3}};
}

template <class T>
std::vector<T> column(const std::vector<Measurement>& rows, std::string_view key) {
  const json::Value report = *json::parse(gbench_report(record_of({.measurements = rows})));
  std::vector<T> values;
  for (const json::Value& entry : report.find("benchmarks")->items) {
    if (const json::Value* value = entry.find(key)) json::read(*value, values.emplace_back());
  }
  return values;
}

TEST(Gbench, EachSampleIsARepetitionAndTheAggregatesFollow) {
  const std::string name = "gemm/cublas/f32/8x8x8/forward_NHWC/gpu:1";
  EXPECT_THAT(column<std::string>({timed_row()}, "name"),
              ElementsAre(name, name, name, name + "_mean", name + "_median", name + "_stddev",
                          name + "_cv"));
  EXPECT_THAT(column<double>({timed_row()}, "real_time"),
              Pointwise(DoubleNear(0.01), {1e6, 2e6, 6e6, 3e6, 2e6, 2645751.31, 0.88}));
  EXPECT_NEAR(column<double>({timed_row()}, "GFLOP/s").at(0), 200, 1e-9);
}

TEST(Gbench, RoundsWinOverSamples) {
  Measurement row = timed_row();
  row.rounds = {{.seconds = 5e-3}};
  EXPECT_THAT(column<double>({row}, "real_time"), ElementsAre(DoubleNear(5e6, 0.01)));
}

TEST(Gbench, AFailureIsAnErrorAndASkipIsLeftOut) {
  const Measurement failed{
      .backend = "a", .outcome = Outcome::crashed, .reason = "why", .threads = 2};
  const std::vector rows{failed, Measurement{.backend = "b"}, failed};
  EXPECT_THAT(column<std::string>(rows, "name"),
              ElementsAre("gemm/a/f32/cpu/threads:2", "gemm/a/f32/cpu/threads:2/copy:2"));
  EXPECT_THAT(column<std::string>(rows, "error_message"), ElementsAre("why", "why"));
}

}  // namespace
}  // namespace gpuvet::reports::gbench_test
