#include "harness/bench/timing/sampling.h"

#include <benchmark/benchmark.h>

#include <cmath>
#include <optional>
#include <utility>

#include "core/base/statistics.h"

namespace gpuvet {
namespace {

struct Collector final : benchmark::BenchmarkReporter {
  std::vector<Sample> samples;

  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration || run.counters.at("seconds") <= 0) continue;
      Sample& sample = samples.emplace_back(Sample{.seconds = run.counters.at("seconds")});
      for (const auto& [name, seconds] : sampled_controls) {
        if (run.counters.at(name) > 0) sample.*seconds = run.counters.at(name);
      }
    }
  }
};

// One repetition, or one try at the batch's size. Repetitions cannot be called off, so those after
// an error, or after enough samples, do nothing.
class Repetition {
 public:
  explicit Repetition(const Sampling& sampling) : sampling_(sampling) {}

  void run(benchmark::State& state) {
    while (state.KeepRunningBatch(state.max_iterations)) {
      const Batch batch = next(static_cast<int>(state.max_iterations));
      state.SetIterationTime(batch.wall_seconds);
      state.counters["seconds"] = batch.sample.seconds;
      for (const auto& [name, seconds] : sampled_controls)
        state.counters[name] = (batch.sample.*seconds).value_or(0);
    }
  }

  std::optional<Error> error;

 private:
  Batch next(int operations) {
    // A new size means that the batch before was only a try.
    if (std::exchange(operations_, operations) != operations) so_far_.clear();
    const Batch nothing{.wall_seconds = sampling_.least_batch_seconds};
    if (error || (!so_far_.empty() && sampling_.is_enough && sampling_.is_enough(so_far_)))
      return nothing;
    const auto batch = sampling_.run_batch(operations);
    if (!batch) {
      error = batch.error();
      return nothing;
    }
    so_far_.push_back(batch->sample);
    return *batch;
  }

  const Sampling& sampling_;
  int operations_ = 0;
  std::vector<Sample> so_far_;
};

}  // namespace

Result<std::vector<Sample>> collect_samples(const Sampling& sampling) {
  Repetition repetition(sampling);
  benchmark::RegisterBenchmark("sample", [&](benchmark::State& state) { repetition.run(state); })
      ->UseManualTime()
      ->MinTime(sampling.least_batch_seconds)
      ->Repetitions(sampling.most_samples)
      ->ReportAggregatesOnly(false);
  Collector collector;
  benchmark::RunSpecifiedBenchmarks(&collector, "sample");
  benchmark::ClearRegisteredBenchmarks();
  if (repetition.error) return *repetition.error;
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
