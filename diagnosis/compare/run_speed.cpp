#include "diagnosis/compare/run_speed.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/statistics.h"
#include "core/facts/control_work.h"

namespace gpuvet::statistics {
namespace {

constexpr int fewest_rounds = 3;
// Luck that rounds share grows with the luck that they show: this share of its variance.
constexpr double shared_variance = 0.1;
// Less where each sample was set against its own control.
constexpr double shared_paired_variance = 0.03;
// A row follows the control only so far; the rest of the control's own shift is doubt.
constexpr double gpu_likeness = 0.8;
constexpr double most_likeness = 0.95;
// A large control shares a row's traffic too, so any library with the same vectors is like it.
constexpr double close_pace = 0.67;

struct Luck {
  double rate;
  double ratio;
  double without_rounds;
};
constexpr Luck gpu_luck{0.01, 0.005, 0.04};
constexpr Luck cpu_luck{0.07, 0.0125, 0.15};

// What each sign of disturbance on a CPU adds to the doubt, as a share of its size.
constexpr double lone_best_round = 0.6;
constexpr double lone_best_sample = 0.2;
constexpr double slowed_control = 0.2;
constexpr double moody_control = 0.8;
constexpr double busy_neighbours = 1;
constexpr double wild_rounds = 0.3;  // Of the square, so that only a busy machine's count.

// Beyond this, such a sign says that the run was held back, and not that it was lucky.
constexpr double most_unrest = 0.2;

bool is_time(double seconds) { return std::isfinite(seconds) && seconds > 0; }

// The logarithms of a row's times, the shortest first.
struct Times {
  std::vector<double> samples;
  std::vector<double> rounds;
  std::vector<double> controls;
  // These two stay in the order of the rounds that have a control.
  std::vector<double> paired_rounds;
  std::vector<double> ratios;  // Of a round to its control.
};

// With a `team_share`, against the large controls.
std::optional<double> control_of(const Round& round, std::optional<double> team_share) {
  if (!team_share) return round.control_seconds;
  return std::pow(round.large_control_seconds.value_or(0), 1 - *team_share) *
         std::pow(round.team_control_seconds.value_or(0), *team_share);
}

Times times_of(const Measurement& measured, std::optional<double> team_share = {}) {
  Times times;
  for (const double seconds : measured.samples) {
    if (is_time(seconds)) times.samples.push_back(std::log(seconds));
  }
  for (const Round& round : measured.rounds) {
    if (!is_time(round.seconds)) continue;
    times.rounds.push_back(std::log(round.seconds));
    const auto control = control_of(round, team_share);
    if (!control || !is_time(*control)) continue;
    times.controls.push_back(std::log(*control));
    times.paired_rounds.push_back(times.rounds.back());
    times.ratios.push_back(times.rounds.back() - times.controls.back());
  }
  for (auto* list : {&times.samples, &times.rounds, &times.controls}) std::ranges::sort(*list);
  return times;
}

std::optional<double> clock_of(const Measurement& measured) {
  std::vector<double> times;
  for (const Round& round : measured.rounds) {
    const double seconds = round.clock_control_seconds.value_or(0);
    if (is_time(round.seconds) && is_time(seconds)) times.push_back(std::log(seconds));
  }
  if (times.size() < fewest_rounds) return std::nullopt;
  return -median(std::move(times));
}

Reading median_reading(double centre, const std::vector<double>& rounds, double luck,
                       double shared = shared_variance) {
  const auto count = static_cast<int>(rounds.size());
  return {centre, robust_spread(rounds) * std::sqrt(median_penalty / count + shared), count,
          count - 1.0, luck};
}

// Without the highest and the lowest fifth. Where rounds fall into two clusters, a median would
// jump from one to the other.
double trimmed_mean(std::vector<double> values) {
  std::ranges::sort(values);
  const std::ptrdiff_t cut = (std::ssize(values) + 2) / 5;
  return std::accumulate(values.begin() + cut, values.end() - cut, 0.0) /
         static_cast<double>(std::ssize(values) - 2 * cut);
}

// Empty where too few rounds have a control.
std::optional<Reading> ratio_of(const Measurement& measured, const Times& times, const Luck& luck) {
  if (times.ratios.size() < fewest_rounds) return std::nullopt;
  const double work = log_work_of(measured);
  return median_reading(work - trimmed_mean(times.ratios), times.ratios, luck.ratio,
                        measured.device == Device::cpu ? shared_paired_variance : shared_variance);
}

// A GPU is fastest before it meets its power limit, so its best sample would hide that limit.
Speed gpu_speed(const Measurement& measured, double rate, const Times& times) {
  return {median_reading(rate, times.rounds, gpu_luck.rate), ratio_of(measured, times, gpu_luck),
          gpu_likeness};
}

// A row that computes as fast as the control, thread for thread, is bound by the same units.
double pace_of(const Measurement& measured, const Reading& ratio, double control_gflop) {
  if (measured.unit != "GFLOP/s") return 0;
  return std::exp(ratio.centre) / std::max(measured.threads.value_or(1), 1) / control_gflop;
}

// How much faster than the median one the fastest sample is.
double lead_of_fastest(const Times& times) {
  const auto& all = times.samples.empty() ? times.rounds : times.samples;
  return all.empty() ? 0 : median(all) - all.front();
}

// Whatever else runs can only slow a CPU, so its fastest sample varies far less than its median.
Speed cpu_speed(const Measurement& measured, double rate, const Times& times) {
  constexpr double tick_noise = 0.03;
  const double others_busy = std::clamp(
      measured.conditions.value_or(Conditions{}).others_busy.value_or(0) - tick_noise, 0.0, 1.0);
  constexpr double gap_freedom = 3;
  const auto& rounds = times.rounds;
  const double lead = lead_of_fastest(times);
  const double best = median(rounds) - lead;
  const double gap = std::min(rounds[1] - rounds[0], most_unrest / lone_best_round);
  const double wildness = wild_rounds * squared(rounds.back() - best);
  const double unrest = std::min(wildness, most_unrest);
  const bool has_control = times.controls.size() >= fewest_rounds;
  const double control_lag = has_control ? median(times.controls) - times.controls[0] : 0;
  // A machine whose control changes from round to round may stay in one mood for a whole run.
  const double moods = has_control ? times.controls.back() - times.controls[0] : 0;
  Speed speed{
      {.centre = rate + lead,
       .spread = lone_best_round * gap,
       .rounds = static_cast<int>(rounds.size()),
       .freedom = gap_freedom,
       .luck = std::hypot(cpu_luck.rate, unrest, moody_control * moods),
       .lag = std::hypot(lone_best_sample * (rounds[1] - best), slowed_control * control_lag,
                         busy_neighbours * others_busy + wildness - unrest)}};
  speed.ratio = ratio_of(measured, times, cpu_luck);
  if (!speed.ratio) return speed;
  // Other programs on this machine take a library's cores, and spare the brief control.
  speed.ratio->lag = busy_neighbours * others_busy;
  speed.likeness = std::min(pace_of(measured, *speed.ratio, cpu_control::gflop), most_likeness);
  return speed;
}

// How far the best round is ahead of the usual one, both in its time and against its control.
double lead_of_best_round(const Times& times) {
  const double usual_time = median(times.rounds);
  const double usual_ratio = trimmed_mean(times.ratios);
  double lead = 0;
  for (std::size_t i = 0; i < times.ratios.size(); ++i) {
    const double ahead =
        std::min(usual_time - times.paired_rounds[i], usual_ratio - times.ratios[i]);
    lead = std::max(lead, ahead);
  }
  return lead;
}

void pool_readings(const std::vector<Reading*>& readings) {
  if (readings.size() < 2) return;
  std::vector<double> spreads;
  spreads.reserve(readings.size());
  for (const Reading* reading : readings) spreads.push_back(reading->spread);
  const double usual = median(std::move(spreads));
  const double weight = std::min(prior_freedom, static_cast<double>(readings.size()) - 1);
  for (Reading* reading : readings) {
    const double blend = (weight * squared(usual) + reading->freedom * squared(reading->spread)) /
                         (weight + reading->freedom);
    reading->spread = std::max(reading->spread, std::sqrt(blend));
    reading->freedom += weight;
  }
}

}  // namespace

// Long lists give an even sample of their pairs, which keeps the cost linear. Neighbours alone
// would hide a slow drift.
std::vector<double> distances_among(std::span<const double> values) {
  constexpr std::size_t most_partners = 16;
  const std::size_t stride = 1 + values.size() / (most_partners + 1);
  std::vector<double> distances;
  for (std::size_t i = 0; i < values.size(); ++i) {
    for (std::size_t j = i + stride; j < values.size(); j += stride)
      distances.push_back(std::abs(values[i] - values[j]));
  }
  return distances;
}

// Shamos's estimator: the median distance between two values.
double robust_spread(std::span<const double> values) {
  constexpr double distance_to_deviation = 1.048;
  return distance_to_deviation * median(distances_among(values));
}

Speed speed_of(const Measurement& measured) {
  const bool on_gpu = measured.device == Device::gpu;
  const double rate = std::log(measured.rate.value_or(1));
  const Times times = times_of(measured);
  if (times.rounds.size() < fewest_rounds) {
    // Samples of one process cannot show the noise between runs, but it is no less than theirs.
    const double lead = lead_of_fastest(times);
    if (on_gpu) return {{.centre = rate, .luck = std::hypot(gpu_luck.without_rounds, lead / 2)}};
    return {{.centre = rate + lead, .luck = cpu_luck.without_rounds, .lag = lead / 2}};
  }
  if (on_gpu) return gpu_speed(measured, rate, times);
  Speed speed = cpu_speed(measured, rate, times);
  // The small control does not feel the distance between the cores, which may last most of a run.
  if (speed.ratio && measured.threads > 1) {
    speed.ratio->lag = std::hypot(speed.ratio->lag, lone_best_round * lead_of_best_round(times));
  }
  return speed;
}

std::optional<Speed> speed_by_large_control(const Measurement& measured, double team_share) {
  if (measured.device != Device::cpu) return std::nullopt;
  const Times times = times_of(measured, team_share);
  if (times.ratios.size() < fewest_rounds) return std::nullopt;
  Speed speed = cpu_speed(measured, std::log(measured.rate.value_or(1)), times);
  const double pace = pace_of(measured, *speed.ratio, cpu_control::large_gflop);
  speed.likeness = pace >= close_pace ? most_likeness : pace;
  speed.clock = clock_of(measured);
  speed.swing = lead_of_fastest(times);
  return speed;
}

double log_work_of(const Measurement& measured) {
  const double seconds = measured.seconds.value_or(0);
  return std::log(measured.rate.value_or(1)) +
         (is_time(seconds) ? std::log(seconds) : median(times_of(measured).rounds));
}

void narrow_by_match(Reading& ratio, double deviation, double rounds) {
  const auto share_of = [](double count) {
    return median_penalty / count + shared_paired_variance;
  };
  const double among_all = squared(ratio.spread) / share_of(ratio.rounds);
  const double freedom = rounds - 1;
  const double variance =
      (prior_freedom * among_all + freedom * squared(deviation)) / (prior_freedom + freedom);
  ratio.spread = std::sqrt(variance * share_of(rounds));
  ratio.freedom = std::min(ratio.freedom, prior_freedom + freedom);
}

void pool_noise(std::span<Speed* const> similar) {
  std::vector<Reading*> rates;
  std::vector<Reading*> ratios;
  for (Speed* speed : similar) {
    if (speed->rate.rounds > 0) rates.push_back(&speed->rate);
    if (speed->ratio) ratios.push_back(&*speed->ratio);
  }
  pool_readings(rates);
  pool_readings(ratios);
}

}  // namespace gpuvet::statistics
