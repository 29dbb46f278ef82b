#include "harness/bench/measurement_rows.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "core/base/lists.h"
#include "core/base/statistics.h"
#include "core/facts/figure_names.h"
#include "core/facts/side_by_side.h"
#include "harness/bench/timing/sampling.h"
#include "kernels/suite.h"

namespace gpuvet {
namespace {

template <class T>
void keep_highest(std::optional<T>& total, const std::optional<T>& more) {
  total = std::max(total, more);
}

// The device's rate in the row's type, as a multiple of that in f32. Nothing tells it for a CPU's
// half types.
std::optional<double> multiple_of_f32(const Measurement& row, const Roof& roof,
                                      const TensorRates& tensor_rates) {
  // A framework's defaults may or may not use TF32.
  if (row.variant.ends_with(defaults_suffix)) return std::nullopt;
  if (row.dtype == "f32") return 1;
  if (const auto found = tensor_rates.find(row.dtype); found != tensor_rates.end())
    return found->second;
  return row.dtype == "f64" ? roof.f64_share : std::nullopt;
}

// The least time that the work can take at these rates; zero where they do not bound it.
double least_seconds(const Work& work, double gflops, double gbps) {
  const double moving = gbps > 0 ? work.traffic / 1e9 / gbps : 0;
  if (work.flops == 0) return moving;
  return gflops > 0 ? std::max(moving, work.flops / 1e9 / gflops) : 0;
}

}  // namespace

Measurement row_for(Measurement row, const Task& task) {
  const Work work = suite_of(task.workload).work_of(task);
  row.workload = task.workload;
  row.dtype = name_of(task.dtype);
  row.label = task.label;
  row.variant = task.variant;
  row.shape = work.shape;
  row.unit = work.unit;
  return row;
}

void withdraw_rate(Measurement& row, Outcome outcome, const std::string& reason) {
  row.outcome = outcome;
  row.reason = reason;
  row.verified = false;
  row.seconds = row.rate = row.noise = std::nullopt;
  row.stopped = std::nullopt;
  row.samples.clear();
  row.rounds.clear();
  row.figures.clear();
}

Measurement failed(Measurement row, const Error& error) {
  withdraw_rate(row, Outcome::failed, error.message);
  row.fault = MeasurementFault::vendor_error;
  return row;
}

void settle_rate(Measurement& row, const Task& task) {
  row.outcome = Outcome::passed;
  row.verified = true;
  row.seconds = median(row.samples);
  row.rate = suite_of(task.workload).work_of(task).amount / *row.seconds;
  std::vector<double> medians;
  medians.reserve(row.rounds.size());
  for (const Round& round : row.rounds) medians.push_back(round.seconds);
  row.noise = noise_of_median(medians.size() >= 3 ? medians : row.samples);
}

void add_round(Measurement& row, const Measurement& round, const Task& task) {
  row.verify_seconds += round.verify_seconds;
  if (round.conditions) add_conditions(row.conditions, *round.conditions);
  if (is_failure(round.outcome)) {
    withdraw_rate(row, round.outcome, round.reason);
    row.fault = round.fault;
  } else if (round.verified) {
    append(row.samples, round.samples);
    append(row.rounds, round.rounds);
    row.stopped = std::max(row.stopped, round.stopped);
    settle_rate(row, task);
  }
}

void add_conditions(std::optional<Conditions>& total, const Conditions& more) {
  if (!total) {
    total = more;
    return;
  }
  const double weight = static_cast<double>(more.readings) / (total->readings + more.readings);
  total->readings += more.readings;
  for (const auto figure :
       {&Conditions::clock_mhz, &Conditions::memory_clock_mhz, &Conditions::others_busy}) {
    std::optional<double>& mean = (*total).*figure;
    if (const auto& next = more.*figure)
      mean = mean.value_or(*next) + weight * (*next - mean.value_or(*next));
  }
  for (auto& [name, share] : total->throttled) share *= 1 - weight;
  for (const auto& [name, share] : more.throttled) total->throttled[name] += weight * share;
  for (const auto figure :
       {&Conditions::max_clock_mhz, &Conditions::watts, &Conditions::power_limit_watts,
        &Conditions::default_power_limit_watts, &Conditions::celsius}) {
    keep_highest((*total).*figure, more.*figure);
  }
  for (const auto figure : {&Conditions::pcie_generation, &Conditions::max_pcie_generation,
                            &Conditions::pcie_lanes, &Conditions::max_pcie_lanes}) {
    keep_highest((*total).*figure, more.*figure);
  }
}

void drop_repeated_skips(std::vector<Measurement>& rows) {
  std::set<std::pair<std::string, std::string>> seen;
  std::vector<Measurement> kept;
  for (Measurement& row : rows) {
    if (row.outcome != Outcome::skipped || seen.emplace(row.dtype, row.reason).second) {
      kept.push_back(std::move(row));
    }
  }
  rows = std::move(kept);
}

void add_speedups(std::vector<Measurement>& rows) {
  for (Measurement& row : rows) {
    if (row.device != Device::gpu || !row.rate) continue;
    if (const Measurement* cpu = fastest_cpu_row(rows, row)) row.speedup = *row.rate / *cpu->rate;
  }
}

void add_expectation(Measurement& row, const Work& work, const Roof& roof,
                     const TensorRates& tensor_rates) {
  if (!row.seconds) return;
  const double multiple = multiple_of_f32(row, roof, tensor_rates).value_or(0);
  const double fma = roof.fma_gflops.value_or(0);
  const double copy = roof.copy_gbps.value_or(0);
  const double at_roof = least_seconds(work, multiple * fma, copy);
  const double at_peak =
      least_seconds(work, multiple * roof.peak_gflops.value_or(fma), roof.peak_gbps.value_or(copy));
  // A copy held to a copy kernel would only be held to itself.
  const bool has_peak = at_peak > 0 && (work.flops > 0 || roof.peak_gbps);
  // What a row beats is no peak: its data stayed in a cache, or the roof met a busy machine.
  if (has_peak && at_peak > *row.seconds) return;
  if (at_roof > 0) row.expected_rate = work.amount / at_roof;
  if (has_peak) row.share_of_peak = at_peak / *row.seconds;
}

}  // namespace gpuvet
