#include "harness/bench/timing/sampling.h"

#include <benchmark/benchmark.h>

#include <cmath>
#include <optional>

#include "core/base/statistics.h"

namespace gpuvet {
namespace {

struct Collector final : benchmark::BenchmarkReporter {
  std::vector<double> samples;

  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type == Run::RT_Iteration) samples.push_back(run.real_accumulated_time);
    }
  }
};

}  // namespace

Result<std::vector<double>> collect_samples(int count,
                                            const std::function<Result<double>()>& take_sample) {
  std::optional<Error> error;
  const auto repetition = [&](benchmark::State& state) {
    while (state.KeepRunning()) {
      if (error) continue;
      const auto seconds = take_sample();
      state.SetIterationTime(seconds.value_or(0));
      if (!seconds) error = seconds.error();
    }
  };
  benchmark::RegisterBenchmark("sample", repetition)
      ->UseManualTime()
      ->Iterations(1)
      ->Repetitions(count)
      ->ReportAggregatesOnly(false);
  Collector collector;
  benchmark::RunSpecifiedBenchmarks(&collector, "sample");
  benchmark::ClearRegisteredBenchmarks();
  if (error) return *error;
  if (collector.samples.empty()) return Error{"Google Benchmark took no sample"};
  return collector.samples;
}

double noise_of_median(const std::vector<double>& samples) {
  const double middle = median(samples);
  std::vector<double> distances = samples;
  for (double& distance : distances) distance = std::abs(distance - middle);
  // For normal noise, the deviation is 1.483 median distances, and a median errs 1.253 times as
  // much as a mean.
  return 1.483 * 1.253 * median(distances) / std::sqrt(static_cast<double>(samples.size())) /
         middle;
}

double with_six_digits(double value) {
  const double scale = std::pow(10, 5 - std::floor(std::log10(value)));
  return std::round(value * scale) / scale;
}

}  // namespace gpuvet
