#include "diagnosis/compare/significance.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/statistics.h"

namespace gpuvet::statistics {
namespace {

// `same` needs the range that holds 90% of the chance to lie within the threshold.
constexpr double sameness_level = 0.1;
// Timings have heavier tails than a bell curve, however many there are.
constexpr int most_freedom = 20;
// From here on, the ratio alone can show a change.
constexpr double close_likeness = 0.82;
// Half of what distant cores cost. Threads that lose far more are hindered, which is a slowdown.
constexpr double most_distance_doubt = 0.1;
// Luck is allowed for at its worst. Most runs have this share of that.
constexpr double usual_luck = 0.5;

// Machines that are measured together share this much of their luck, which no number of them
// cancels.
constexpr double fleet_luck = 0.25;

double spread_about_zero(std::vector<double> deviations) {
  for (double& deviation : deviations) deviation = std::abs(deviation);
  return median_to_deviation * median(std::move(deviations));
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

template <class Pointers, class Figure>
double median_over(const Pointers& items, Figure figure) {
  std::vector<double> values;
  values.reserve(items.size());
  for (const auto* item : items) values.push_back(figure(*item));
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

struct Doubt {
  double assumed = 0;  // The scatter between runs gradually replaces it.
  double lasting = 0;  // A state can last for many runs, which then agree and are all off.
};

// `known` is the degrees of freedom of `scatter`.
Shift shift_between(const Side& before, const Side& after, double scatter, double known,
                    const Doubt& doubt) {
  const double size = after.measure.centre - before.measure.centre;
  const double assumed = prior_freedom / (prior_freedom + known);
  double variance = squared(doubt.assumed) * assumed + squared(doubt.lasting);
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
    speed.unmatched = own.unmatched - machine.before.unmatched;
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

}  // namespace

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

Group group_of(std::span<const Speed* const> runs) {
  Group group{.runs = static_cast<int>(runs.size()),
              .has_rounds = std::ranges::any_of(runs, [](auto* run) { return run->rate.rounds; }),
              .rate = measure_of(rates_of(runs))};
  for (const Speed* run : runs) group.likeness = std::max(group.likeness, run->likeness);
  const auto ratios = ratios_of(runs);
  if (2 * ratios.size() > runs.size()) group.ratio = measure_of(ratios);
  for (const auto part : {&Unmatched::distance, &Unmatched::load, &Unmatched::least_distance,
                          &Unmatched::in_small_row})
    group.unmatched.*part =
        median_over(runs, [&](const Speed& run) { return run.unmatched.*part; });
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
  const auto [distance, load, least_distance, in_small_row] = after.unmatched - before.unmatched;
  // Distant cores only ever slow a run.
  const bool fell = after.rate.centre < before.rate.centre;
  const double apart =
      std::clamp(fell ? least_distance : -least_distance, 0.0, most_distance_doubt);
  Contrast result{shift_between({before.rate, before.runs}, {after.rate, after.runs}, scatter.rate,
                                scatter.freedom, {.lasting = std::hypot(apart, in_small_row)})};
  result.distance = std::max({std::abs(distance), apart, std::abs(in_small_row)});
  if (!before.ratio || !after.ratio) return result;
  const double likeness = std::max(before.likeness, after.likeness);
  result.follows_control = likeness >= close_likeness;
  const double shift = after.ratio->centre - before.ratio->centre;
  // Closer cores lower a ratio only by its control's gain, so they explain little of a larger fall.
  const double by_distance = shift * distance > squared(distance) ? distance / 2 : distance;
  const Doubt doubt{(1 - likeness) * (result.rate.size - shift),
                    std::hypot(by_distance, load, in_small_row)};
  result.ratio = shift_between({*before.ratio, before.runs}, {*after.ratio, after.runs},
                               scatter.ratio, scatter.freedom, doubt);
  return result;
}

std::optional<double> clock_beside_load(const Speed& before, const Speed& after) {
  const double change = after.rate.centre - before.rate.centre;
  const Speed& faster = change < 0 ? before : after;
  if (!before.clock || !after.clock || std::abs(change) > faster.swing) return std::nullopt;
  return *after.clock - *before.clock;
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
