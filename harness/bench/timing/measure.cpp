#include "harness/bench/timing/measure.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/statistics.h"
#include "core/base/text.h"
#include "core/facts/control_work.h"
#include "harness/bench/measurement_rows.h"
#include "harness/bench/planning/sizing.h"
#include "harness/bench/timing/paced_operation.h"
#include "harness/bench/timing/sampling.h"
#include "kernels/common/host_clock.h"
#include "kernels/suite.h"

namespace gpuvet {
namespace {

constexpr int min_samples = 3;
constexpr int steady_samples = 9;
constexpr int max_samples = 15;
constexpr double steady_noise = 0.001;
constexpr double min_sample_seconds = 0.002;
// Google Benchmark aims a batch at this many times its least time.
constexpr double batch_overshoot = 1.4;
constexpr double warm_up_share = 0.2;

// After a longer operation than this, it does not matter what was in the caches before it.
constexpr double cache_matters_seconds = 0.05;

constexpr int min_stretches = 8;
constexpr int max_stretches = 120;

constexpr std::uint64_t first_seed = 20240229;

std::vector<double> seconds_of(const std::vector<Sample>& samples) {
  std::vector<double> seconds;
  seconds.reserve(samples.size());
  for (const Sample& sample : samples) seconds.push_back(sample.seconds);
  return seconds;
}

bool is_steady(const std::vector<Sample>& samples) {
  return std::ssize(samples) >= steady_samples &&
         noise_of_median(seconds_of(samples)) < steady_noise;
}

// Each sample is set against the controls on either side of it, whose luck it shares. It meets
// them one by one, so that an interrupted control spoils no more ratios than an interrupted sample.
std::optional<double> control_beside(double seconds, const std::vector<Sample>& samples,
                                     Control control) {
  std::vector<double> ratios;
  std::optional<double> before;
  for (const Sample& sample : samples) {
    for (const auto& beside : {before, sample.*control}) {
      if (beside) ratios.push_back(sample.seconds / *beside);
    }
    before = sample.*control;
  }
  if (ratios.empty()) return std::nullopt;
  return with_six_digits(seconds / median(std::move(ratios)));
}

std::optional<double> median_of(const std::vector<Sample>& samples, Control control) {
  std::vector<double> times;
  for (const Sample& sample : samples) {
    if (const auto& seconds = sample.*control) times.push_back(*seconds);
  }
  if (times.empty()) return std::nullopt;
  return with_six_digits(median(std::move(times)));
}

class Measurer {
 public:
  Measurer(const Engine& engine, const Task& task, const BenchRequest& request,
           MeasureObserver& observer)
      : backend_(engine.description),
        request_(request),
        observer_(observer),
        operation_(engine, observer),
        task_(task),
        row_(row_for(request.row, task)) {}

  void measure() {
    row_.implementation = backend_.implementation;
    row_.simulated = row_.simulated || backend_.simulated;
    if (!backend_.device_name.empty()) row_.device_name = backend_.device_name;
    if (row_.device == Device::cpu) row_.threads = backend_.threads;
    report();
    // A step that ends in a skip or a mismatch gives the row its reason. Any other Error is the
    // backend's.
    const Status status = run_steps();
    if (!status && row_.reason.empty()) row_ = failed(row_, status.error());
    report();
  }

 private:
  void report() {
    row_.verify_seconds = operation_.seconds_verifying();
    observer_.update(row_, task_);
  }

  Status skip(const std::string& reason) {
    row_.reason = reason;
    return Error{reason};
  }

  Status run_steps() {
    const bool first = request_.round == 0;
    if (Status status = first ? fit() : Done{}; !status) return status;
    const auto ready = operation_.prepare(task_);
    if (!ready) return ready.error();
    if (!*ready) return skip(operation_.prepared().skip_reason);
    if (const std::string& algorithm = operation_.prepared().algorithm; !algorithm.empty()) {
      row_.implementation += ", " + algorithm;
    }
    if (Status status = first ? check_exact_inputs() : Done{}; !status) return status;
    if (Status status = operation_.load(Inputs::random, first_seed + request_.round); !status)
      return status;
    // The controls set themselves up outside the measuring time.
    static_cast<void>(observer_.time_controls(has_large_controls()));
    if (Status status = warm_up(); !status) return status;
    if (Status status = request_.burns ? burn() : time_round(); !status) return status;
    if (!first) return Done{};
    const auto figures = operation_.figures();
    if (!figures) return figures.error();
    row_.figures = *figures;
    return Done{};
  }

  Status fit() {
    const std::uint64_t bytes = suite_of(task_.workload).work_of(task_).bytes;
    const std::uint64_t free = backend_.free_device_bytes.value_or(bytes);
    if (request_.keeps_size && bytes > free) {
      return skip(fmt::format("the matrices need {}, and the GPU has {} free", text::bytes(bytes),
                              text::bytes(free)));
    }
    const auto sized = choose_size(operation_, task_, request_, backend_);
    if (!sized) return sized.error();
    task_ = *sized;
    row_ = row_for(row_, task_);
    report();
    return Done{};
  }

  Status check_exact_inputs() {
    if (Status status = operation_.load(Inputs::exact, first_seed); !status) return status;
    if (const auto ran = operation_.run(1); !ran) return ran.error();
    return check();
  }

  Status check() {
    const Verification result = operation_.verify();
    if (!result) return result.error();
    if (!*result) return Done{};
    withdraw_rate(row_, Outcome::failed, (*result)->detail);
    row_.fault = (*result)->fault;
    return Error{row_.reason};
  }

  // In the first round, the exact inputs have warmed up whatever is too slow to enter this loop.
  Status warm_up() {
    const double seconds = warm_up_share * std::min(request_.seconds, 1.0);
    for (double left = seconds; left > operation_.seconds() / 2;) {
      const int repeats =
          operation_.seconds() == 0 ? 1 : operation_.repeats_in(std::min(left, seconds / 4));
      if (const auto ran = operation_.run(repeats); !ran) return ran.error();
      left -= repeats * operation_.seconds();
    }
    return Done{};
  }

  bool has_large_controls() const {
    const double gflop = 1e-9 * suite_of(task_.workload).work_of(task_).flops;
    return request_.has_rounds &&
           gflop / std::max(backend_.threads, 1) >= cpu_control::large_gflop / 2;
  }

  Result<Batch> run_batch(int operations) {
    // The large controls have emptied the caches, and let the library's threads fall asleep.
    if (follows_large_controls_ && operation_.seconds() < cache_matters_seconds) {
      if (const auto ran = operation_.run(1); !ran) return ran.error();
    }
    const auto seconds = operation_.run(operations);
    if (!seconds) return seconds.error();
    Sample sample = observer_.time_controls(has_large_controls());
    follows_large_controls_ = sample.large_control_seconds.has_value();
    sample.seconds = with_six_digits(*seconds);
    return Batch{sample, operations * operation_.seconds()};
  }

  Result<std::vector<Sample>> sample(double batch_seconds, int most,
                                     decltype(Sampling::is_enough) is_enough = {}) {
    return collect_samples(
        {.least_batch_seconds = std::max(batch_seconds / batch_overshoot, min_sample_seconds),
         .most_samples = most,
         .run_batch = [this](int operations) { return run_batch(operations); },
         .is_enough = std::move(is_enough)});
  }

  // Verifies the last result, and only then gives the row these samples.
  Status accept(const std::vector<Sample>& samples) {
    if (const auto conditions = observer_.take_conditions()) {
      add_conditions(row_.conditions, *conditions);
      latest_ = *conditions;
    }
    if (Status status = check(); !status) return status;
    append(row_.samples, seconds_of(samples));
    append(accepted_, samples);
    Round round{.seconds = median(row_.samples)};
    for (const Control control :
         {&Round::control_seconds, &Round::large_control_seconds, &Round::team_control_seconds})
      round.*control = control_beside(round.seconds, accepted_, control);
    // The clock does not share a sample's luck.
    round.clock_control_seconds = median_of(accepted_, &Sample::clock_control_seconds);
    row_.rounds = {round};
    if (row_.device == Device::cpu) row_.control_version = cpu_control::version;
    settle_rate(row_, task_);
    return Done{};
  }

  Status time_round() {
    static_cast<void>(observer_.take_conditions());
    const HostClock clock;
    const auto is_enough = [&](const std::vector<Sample>& so_far) {
      return is_steady(so_far) ||
             (std::ssize(so_far) >= min_samples && clock.seconds() >= request_.seconds);
    };
    const auto samples = sample(request_.seconds / max_samples, max_samples, is_enough);
    if (!samples) return samples.error();
    row_.stopped = is_steady(*samples) ? StopReason::steady : StopReason::time_up;
    return accept(*samples);
  }

  // Each stretch is verified and reported, so that a fault or Ctrl-C keeps those before it.
  Status burn() {
    const double stretch = request_.seconds / std::clamp(static_cast<int>(request_.seconds),
                                                         min_stretches, max_stretches);
    const double amount = suite_of(task_.workload).work_of(task_).amount;
    row_.stopped = StopReason::time_up;
    const HostClock clock;
    while (clock.seconds() < request_.seconds) {
      static_cast<void>(observer_.take_conditions());
      const auto samples = sample(stretch / min_samples, min_samples);
      if (!samples) return samples.error();
      if (Status status = accept(*samples); !status) return status;
      row_.burn.push_back({with_six_digits(clock.seconds()),
                           with_six_digits(amount / median(seconds_of(*samples))),
                           latest_.clock_mhz, latest_.celsius});
      report();
    }
    return Done{};
  }

  const BackendDescription& backend_;
  const BenchRequest& request_;
  MeasureObserver& observer_;
  PacedOperation operation_;
  Task task_;
  Measurement row_;
  bool follows_large_controls_ = false;
  std::vector<Sample> accepted_;
  Conditions latest_;
};

}  // namespace

void measure_task(const Engine& engine, const Task& task, const BenchRequest& request,
                  MeasureObserver& observer) {
  Measurer(engine, task, request, observer).measure();
}

}  // namespace gpuvet
