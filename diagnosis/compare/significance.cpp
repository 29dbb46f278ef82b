#include "diagnosis/compare/significance.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/base/statistics.h"
#include "core/facts/control_work.h"

namespace gpuvet::statistics {
namespace {

// The share of comparisons of unchanged machines that may call any row changed.
constexpr double false_alarm_share = 0.02;
// `same` needs the range that holds 90% of the chance to lie within the threshold.
constexpr double sameness_level = 0.1;
// Timings have heavier tails than a bell curve, however many there are.
constexpr int most_freedom = 20;
constexpr int fewest_rounds = 3;
// An assumption weighs as much as this many observations.
constexpr double prior_freedom = 4;
// The variance of a median over that of a mean.
constexpr double median_penalty = 1.4;
// Luck that rounds share grows with the luck that they show: this share of its variance.
constexpr double shared_variance = 0.1;
// Less where each sample was set against its own control.
constexpr double shared_paired_variance = 0.03;
// A row follows the control only so far; the rest of the control's own shift is doubt.
constexpr double gpu_likeness = 0.8;
constexpr double most_likeness = 0.95;
constexpr double close_likeness = 0.82;
// The large control shares a row's traffic too, so any library with the same vectors is like it.
constexpr double close_pace = 0.67;

// Luck is allowed for at its worst. Most runs have this share of that.
constexpr double usual_luck = 0.5;

struct Luck {
  double rate;
  double ratio;
  double without_rounds;
};
constexpr Luck gpu_luck{0.01, 0.005, 0.04};
constexpr Luck cpu_luck{0.07, 0.0125, 0.15};

// Machines that are measured together share this much of their luck, which no number of them
// cancels.
constexpr double fleet_luck = 0.25;

// What each sign of disturbance on a CPU adds to the doubt, as a share of its size.
constexpr double lone_best_round = 0.6;
constexpr double lone_best_sample = 0.2;
constexpr double slowed_control = 0.2;
constexpr double moody_control = 0.8;
constexpr double busy_neighbours = 1;
constexpr double wild_rounds = 0.3;  // Of the square, so that only a busy machine's count.

// Beyond this, such a sign says that the run was held back, and not that it was lucky.
constexpr double most_unrest = 0.2;

double squared(double value) { return value * value; }
bool is_time(double seconds) { return std::isfinite(seconds) && seconds > 0; }

// The logarithms of a row's times, the shortest first.
struct Times {
  std::vector<double> samples;
  std::vector<double> rounds;
  std::vector<double> controls;
  std::vector<double> ratios;  // Of a round to its control.
};

Times times_of(const Measurement& measured, Control timed = &Round::control_seconds) {
  Times times;
  for (const double seconds : measured.samples) {
    if (is_time(seconds)) times.samples.push_back(std::log(seconds));
  }
  for (const Round& round : measured.rounds) {
    if (!is_time(round.seconds)) continue;
    times.rounds.push_back(std::log(round.seconds));
    const auto& control = round.*timed;
    if (!control || !is_time(*control)) continue;
    times.controls.push_back(std::log(*control));
    times.ratios.push_back(times.rounds.back() - times.controls.back());
  }
  for (auto* list : {&times.samples, &times.rounds, &times.controls}) std::ranges::sort(*list);
  return times;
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

// A running median drops what lasts only a round or two, and keeps the moods.
double drift_variance_of(const std::vector<double>& rounds) {
  const std::ptrdiff_t window = std::min<std::ptrdiff_t>(5, std::ssize(rounds));
  const double centre = trimmed_mean(rounds);
  double sum = 0;
  for (auto first = rounds.begin(); rounds.end() - first >= window; ++first)
    sum += squared(median({first, first + window}) - centre);
  return sum / static_cast<double>(std::ssize(rounds) - window + 1);
}

// Empty where too few rounds have a control.
std::optional<Reading> ratio_of(const Measurement& measured, const Times& times, const Luck& luck) {
  if (times.ratios.size() < fewest_rounds) return std::nullopt;
  const double seconds = measured.seconds && is_time(*measured.seconds)
                             ? std::log(*measured.seconds)
                             : median(times.rounds);
  const double work = std::log(measured.rate.value_or(1)) + seconds;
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

double spread_about_zero(std::vector<double> deviations) {
  constexpr double median_to_deviation = 1.4826;
  for (double& deviation : deviations) deviation = std::abs(deviation);
  return median_to_deviation * median(std::move(deviations));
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

std::vector<const Reading*> rates_of(std::span<const Speed* const> runs) {
  std::vector<const Reading*> readings;
  readings.reserve(runs.size());
  for (const Speed* run : runs) readings.push_back(&run->rate);
  return readings;
}

std::vector<const Reading*> ratios_of(std::span<const Speed* const> runs) {
  std::vector<const Reading*> readings;
  for (const Speed* run : runs) {
    if (run->ratio) readings.push_back(&*run->ratio);
  }
  return readings;
}

template <class Figure>
double median_over(const std::vector<const Reading*>& readings, Figure figure) {
  std::vector<double> values;
  values.reserve(readings.size());
  for (const Reading* reading : readings) values.push_back(figure(*reading));
  return median(std::move(values));
}

double centre_of(const Reading& reading) { return reading.centre; }

Group::Measure measure_of(const std::vector<const Reading*>& readings) {
  const auto variance = [](const Reading& one) { return squared(one.spread); };
  const double freedom = median_over(readings, [](const Reading& one) { return one.freedom; });
  return {median_over(readings, centre_of), median_over(readings, variance),
          median_over(readings, [](const Reading& one) { return squared(one.luck); }),
          median_over(readings, [](const Reading& one) { return squared(one.lag); }),
          freedom * static_cast<double>(readings.size())};
}

Load load_of(std::span<const Speed* const> runs) {
  std::vector<double> clocks;
  std::vector<double> swings;
  std::vector<double> rivals;
  for (const Speed* run : runs) {
    if (!run->load.clock) return {};
    clocks.push_back(*run->load.clock);
    swings.push_back(run->load.swing);
    rivals.push_back(run->load.rival);
  }
  return {median(std::move(clocks)), median(std::move(swings)), median(std::move(rivals))};
}

double scatter_of_peers(const std::vector<const Reading*>& readings) {
  const double middle = median_over(readings, centre_of);
  std::vector<double> deviations;
  deviations.reserve(readings.size());
  for (const Reading* reading : readings) deviations.push_back(reading->centre - middle);
  return spread_about_zero(std::move(deviations));
}

// Of a group's centre, as a share of one run's variance.
double weight_of(int runs) { return runs > 2 ? median_penalty / runs : 1.0 / runs; }

struct Side {
  const Group::Measure& measure;
  int runs;
};

// `known` is the degrees of freedom of `scatter`.
Shift shift_between(const Side& before, const Side& after, double scatter, double known,
                    double doubt) {
  const double size = after.measure.centre - before.measure.centre;
  const double assumed = prior_freedom / (prior_freedom + known);
  double variance = squared(doubt) * assumed;
  double uncertainty = 0;  // Of the variance, for Satterthwaite's degrees of freedom.
  double luck = 0;
  double seen = 0;
  for (const auto& [measure, runs] : {before, after}) {
    const double from_rounds = assumed * measure.rounds_variance * weight_of(runs);
    variance += from_rounds;
    uncertainty += squared(from_rounds) / std::max(measure.freedom, 1.0);
    luck += assumed * measure.luck_variance * weight_of(runs);
    seen += (1 - assumed) * squared(scatter) * weight_of(runs);
  }
  // If the faster side was held back too, the true difference is only larger.
  const Side& slower = size < 0 ? after : before;
  variance += seen + assumed * slower.measure.lag_variance * weight_of(slower.runs);
  uncertainty += squared(seen) / std::max(known, 1.0);
  const double freedom = uncertainty > 0 ? squared(variance + luck) / uncertainty : most_freedom;
  return {size, std::sqrt(variance + luck), std::sqrt(variance + squared(usual_luck) * luck),
          static_cast<int>(std::clamp<double>(freedom, 1, most_freedom))};
}

double chance_of(const Shift& shift) { return t_tail(shift.size / shift.error, shift.freedom); }

double t_at(double tail, int freedom) {
  double low = 0;
  double high = 1e4;
  for (int halving = 0; halving < 30; ++halving) {
    const double middle = (low + high) / 2;
    (t_tail(middle, freedom) > tail ? low : high) = middle;
  }
  return high;
}

ChangeRange range_of(const Shift& shift, double level, bool is_usual) {
  constexpr double widest = 10;  // Keeps the upper end finite.
  const double error = is_usual ? shift.usual_error : shift.error;
  const double reach = std::min(widest, t_at(level, shift.freedom) * error);
  return {std::expm1(shift.size - reach), std::expm1(shift.size + reach)};
}

// The level for one measure of one contrast.
double share_of_level(const Contrast& contrast, double level) {
  return level / contrast.tries / (contrast.ratio ? 2 : 1);
}

bool reaches(const Shift& shift, double threshold) {
  constexpr double rounding = 1e-9;
  return std::abs(std::expm1(shift.size)) + rounding >= threshold;
}

bool is_shown(const Shift& shift, double threshold, double level) {
  return reaches(shift, threshold) && chance_of(shift) <= level;
}

bool is_within(const Shift& shift, double threshold) {
  const double room =
      std::min(std::log1p(threshold) - shift.size, shift.size - std::log1p(-threshold));
  return room > 0 && t_tail(room / shift.usual_error, shift.freedom) <= sameness_level;
}

// Rousseeuw and Croux's Qn, from the first quartile of the distances between two values. It holds
// where the values fall into two clusters.
double clustered_spread(const std::vector<double>& values) {
  constexpr double quartile_to_deviation = 2.22;
  std::vector<double> distances = distances_among(values);
  if (distances.empty()) return 0;
  const auto quartile = distances.begin() + std::ssize(distances) / 4;
  std::ranges::nth_element(distances, quartile);
  return quartile_to_deviation * *quartile;
}

Scatter scatter_of_changes(std::span<const Paired> machines) {
  constexpr std::size_t fewest_machines = 5;
  if (machines.size() < fewest_machines) return {};
  std::vector<double> rates;
  std::vector<double> ratios;
  std::vector<double> weights;
  for (const auto& [before, after, own] : machines) {
    rates.push_back(after.rate.centre - before.rate.centre);
    if (before.ratio && after.ratio) ratios.push_back(after.ratio->centre - before.ratio->centre);
    weights.push_back(weight_of(before.runs) + weight_of(after.runs));
  }
  const double per_run = 1 / std::sqrt(median(std::move(weights)));
  return {per_run * clustered_spread(rates),
          per_run * clustered_spread(ratios.size() < fewest_machines ? rates : ratios),
          (static_cast<double>(machines.size()) - 1) / 2};
}

// One side of all the machines, each relative to its own speed before.
Group pooled_side(std::span<const Paired> machines, Group Paired::* side) {
  const auto speed_against = [](const Group::Measure& own, const Group::Measure& before) {
    return Reading{.centre = own.centre - before.centre,
                   .spread = std::sqrt(own.rounds_variance),
                   .freedom = own.freedom,
                   .luck = std::sqrt(own.luck_variance),
                   .lag = std::sqrt(own.lag_variance)};
  };
  std::vector<Speed> speeds;
  speeds.reserve(machines.size());
  std::vector<const Speed*> all;
  for (const Paired& machine : machines) {
    const Group& own = machine.*side;
    Speed& speed = speeds.emplace_back(
        Speed{.rate = speed_against(own.rate, machine.before.rate), .likeness = own.likeness});
    if (own.ratio && machine.before.ratio)
      speed.ratio = speed_against(*own.ratio, *machine.before.ratio);
    all.push_back(&speed);
  }
  return group_of(all);
}

Contrast with_fleet_luck(const Group& before, const Group& after, const Scatter& scatter) {
  const auto widen = [](Shift& shift, const Group::Measure& first, const Group::Measure& second) {
    const double luck = fleet_luck * std::sqrt(first.luck_variance + second.luck_variance);
    shift.error = std::hypot(shift.error, luck);
    shift.usual_error = std::hypot(shift.usual_error, usual_luck * luck);
  };
  Contrast result = contrast(before, after, scatter);
  widen(result.rate, before.rate, after.rate);
  if (result.ratio && before.ratio && after.ratio)
    widen(*result.ratio, *before.ratio, *after.ratio);
  return result;
}

// The split of [start, end) at which the means differ most surely. `sums` are running sums.
std::size_t best_split(const std::vector<double>& sums, std::size_t start, std::size_t end) {
  std::size_t best = end - 1;
  double best_score = 0;
  for (std::size_t split = start + 1; split < end; ++split) {
    const auto earlier = static_cast<double>(split - start);
    const auto later = static_cast<double>(end - split);
    const double gap = (sums[end] - sums[split]) / later - (sums[split] - sums[start]) / earlier;
    const double score = squared(gap) * earlier * later / (earlier + later);
    if (score <= best_score) continue;
    best = split;
    best_score = score;
  }
  return best;
}

// Running sums of the rates, with each lone spike between two other runs taken out.
std::vector<double> smoothed_sums(std::span<const Speed* const> series) {
  std::vector<double> sums{0};
  for (std::size_t i = 0; i < series.size(); ++i) {
    double value = series[i]->rate.centre;
    if (i > 0 && i + 1 < series.size()) {
      const auto [low, high] = std::minmax(series[i - 1]->rate.centre, series[i + 1]->rate.centre);
      value = std::clamp(value, low, high);
    }
    sums.push_back(sums.back() + value);
  }
  return sums;
}

}  // namespace

// Shamos's estimator: the median distance between two values.
double robust_spread(std::span<const double> values) {
  constexpr double distance_to_deviation = 1.048;
  return distance_to_deviation * median(distances_among(values));
}

// The finite series for whole degrees of freedom.
double t_tail(double t, int freedom) {
  const double angle = std::atan(std::abs(t) / std::sqrt(freedom));
  const double cosine = std::cos(angle);
  const bool odd = freedom % 2 == 1;
  double term = odd ? cosine : 1;
  double sum = 0;
  for (int power = odd ? 1 : 0; power <= freedom - 2; power += 2) {
    sum += term;
    term *= cosine * cosine * (power + 1) / (power + 2);
  }
  sum *= std::sin(angle);
  return std::max(0.0, 1 - (odd ? (angle + sum) * 2 / std::numbers::pi : sum));
}

double corrected_level(std::vector<double> chances) {
  const double each = false_alarm_share / std::max(1.0, static_cast<double>(chances.size()));
  std::ranges::sort(chances);
  std::size_t count = chances.size();
  while (count > 1 && chances[count - 1] > each * static_cast<double>(count)) --count;
  return each * std::max(1.0, static_cast<double>(count));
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
  return cpu_speed(measured, rate, times);
}

std::optional<Speed> speed_by_large_control(const Measurement& measured, Control control) {
  const Times times = times_of(measured, control);
  if (measured.device != Device::cpu || times.ratios.size() < fewest_rounds) return std::nullopt;
  Speed speed = cpu_speed(measured, std::log(measured.rate.value_or(1)), times);
  const double pace = pace_of(measured, *speed.ratio, cpu_control::large_gflop);
  speed.likeness = pace >= close_pace ? most_likeness : pace;
  const Times clocks = times_of(measured, &Round::clock_control_seconds);
  if (clocks.controls.size() >= fewest_rounds) speed.load.clock = -median(clocks.controls);
  speed.load.swing = lead_of_fastest(times);
  speed.drift_variance = drift_variance_of(times.ratios) + squared(cpu_luck.ratio);
  return speed;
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

Group group_of(std::span<const Speed* const> runs) {
  Group group{.runs = static_cast<int>(runs.size()),
              .has_rounds = std::ranges::any_of(runs, [](auto* run) { return run->rate.rounds; }),
              .rate = measure_of(rates_of(runs))};
  for (const Speed* run : runs) group.likeness = std::max(group.likeness, run->likeness);
  const auto ratios = ratios_of(runs);
  if (2 * ratios.size() > runs.size()) group.ratio = measure_of(ratios);
  group.load = load_of(runs);
  return group;
}

// A spread from medians is worth about half as many values as a standard deviation.
Scatter scatter_among(std::span<const Speed* const> peers) {
  return {scatter_of_peers(rates_of(peers)), scatter_of_peers(ratios_of(peers)),
          (static_cast<double>(peers.size()) - 1) / 2};
}

Scatter scatter_along(std::span<const Speed* const> series, std::size_t step) {
  std::vector<double> rates;
  std::vector<double> ratios;
  for (std::size_t i = 1; i < series.size(); ++i) {
    if (i == step) continue;
    const Speed& earlier = *series[i - 1];
    const Speed& later = *series[i];
    rates.push_back(later.rate.centre - earlier.rate.centre);
    if (earlier.ratio && later.ratio) ratios.push_back(later.ratio->centre - earlier.ratio->centre);
  }
  const double rate = spread_about_zero(rates) / std::numbers::sqrt2;
  return {rate, ratios.empty() ? rate : spread_about_zero(ratios) / std::numbers::sqrt2,
          static_cast<double>(rates.size()) / 2};
}

double Contrast::chance() const {
  const double least = ratio ? 2 * std::min(chance_of(rate), chance_of(*ratio)) : chance_of(rate);
  return std::min(1.0, least * tries);
}

Contrast contrast(const Group& before, const Group& after, const Scatter& scatter) {
  Contrast result{shift_between({before.rate, before.runs}, {after.rate, after.runs}, scatter.rate,
                                scatter.freedom, 0)};
  if (!before.ratio || !after.ratio) return result;
  const double likeness = std::max(before.likeness, after.likeness);
  result.follows_control = likeness >= close_likeness;
  const double control = result.rate.size - (after.ratio->centre - before.ratio->centre);
  const double doubt = std::hypot((1 - likeness) * control, after.load.rival - before.load.rival);
  result.ratio = shift_between({*before.ratio, before.runs}, {*after.ratio, after.runs},
                               scatter.ratio, scatter.freedom, doubt);
  const Load& faster = result.rate.size < 0 ? before.load : after.load;
  if (before.load.clock && after.load.clock && std::abs(result.rate.size) <= faster.swing)
    result.clock = *after.load.clock - *before.load.clock;
  return result;
}

FleetContrasts contrasts_in_fleet(std::span<const Paired> machines) {
  const Scatter scatter = scatter_of_changes(machines);
  FleetContrasts result{.common = with_fleet_luck(pooled_side(machines, &Paired::before),
                                                  pooled_side(machines, &Paired::after), scatter)};
  for (const auto& [before, after, own] : machines) {
    result.each.push_back(own.freedom >= scatter.freedom ? contrast(before, after, own)
                                                         : with_fleet_luck(before, after, scatter));
  }
  return result;
}

Step latest_step(std::span<const Speed* const> series, double threshold) {
  constexpr int most_steps = 16;
  const auto sums = smoothed_sums(series);
  const auto step_at = [&](std::size_t start, std::size_t split, std::size_t end) {
    Step step{start, split,
              contrast(group_of(series.subspan(start, split - start)),
                       group_of(series.subspan(split, end - split)), scatter_along(series, split))};
    step.contrast.tries = static_cast<int>(end - start - 1);
    return step;
  };
  // Where the level that lasts until `end` began.
  const auto level_start = [&](std::size_t end) {
    std::size_t start = 0;
    for (int count = 0; count < most_steps && end - start >= 2; ++count) {
      const Step step = step_at(start, best_split(sums, start, end), end);
      const Change verdict = verdict_on(step.contrast, threshold, false_alarm_share);
      if (verdict != Change::slower && verdict != Change::faster) break;
      start = step.step;
    }
    return start;
  };
  const std::size_t latest = level_start(series.size());
  if (latest == 0) return step_at(0, best_split(sums, 0, series.size()), series.size());
  return step_at(level_start(latest), latest, series.size());
}

Change verdict_on(const Contrast& contrast, double threshold, double level) {
  const Shift& rate = contrast.rate;
  const auto& ratio = contrast.ratio;
  const double each = share_of_level(contrast, level);
  // The ratio also moves when the control alone does, so the rate of an unlike row must lean its
  // way.
  const bool leans = ratio && ratio->size * rate.size > 0 && reaches(rate, threshold / 2);
  const auto direction = [](const Shift& shift) {
    return shift.size < 0 ? Change::slower : Change::faster;
  };
  // No row is called slower while its rate rose by the threshold, or the reverse.
  const bool contradicts = ratio && ratio->size * rate.size < 0 && reaches(rate, threshold);
  if ((leans || (contrast.follows_control && !contradicts)) && is_shown(*ratio, threshold, each))
    return direction(*ratio);
  if (is_shown(rate, threshold, each)) return direction(rate);
  if (is_within(rate, threshold)) return Change::same;
  if (!ratio || !is_within(*ratio, threshold)) return Change::inconclusive;
  const bool load_alone =
      contrast.clock && !reaches({.size = ratio->size + *contrast.clock}, threshold);
  return load_alone || !reaches(rate, threshold) ? Change::same : Change::inconclusive;
}

Judgement judge(const Contrast& contrast, double threshold, double level) {
  const Shift& rate = contrast.rate;
  const auto& ratio = contrast.ratio;
  Judgement result{.verdict = verdict_on(contrast, threshold, level)};
  const bool is_same = result.verdict == Change::same;
  const double each = is_same ? sameness_level : share_of_level(contrast, level);
  result.range = range_of(rate, each, is_same);
  if (ratio) result.ratio_range = range_of(*ratio, each, is_same);
  result.by_ratio = is_same && reaches(rate, threshold);
  if (is_same || result.verdict == Change::inconclusive) return result;
  const double way = result.verdict == Change::slower ? -1 : 1;
  const bool rate_moved = way * rate.size > 0 && reaches(rate, threshold);
  const bool ratio_moved =
      ratio && way * ratio->size > 0 && reaches(*ratio, threshold) &&
      (2 * std::abs(ratio->size) > std::abs(rate.size) || is_shown(*ratio, threshold, each));
  result.moved = Moved::rate;
  result.by_ratio = ratio_moved &&
                    (!rate_moved || (contrast.follows_control && !is_shown(rate, threshold, each)));
  if (ratio_moved) result.moved = rate_moved ? Moved::both : Moved::ratio;
  return result;
}

}  // namespace gpuvet::statistics
