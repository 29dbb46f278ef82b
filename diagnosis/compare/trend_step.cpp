#include "diagnosis/compare/trend_step.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace gpuvet::statistics {
namespace {

constexpr int most_steps = 16;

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

// Running sums, with each lone spike between two other values taken out.
std::vector<double> smoothed_sums(const std::vector<double>& values) {
  std::vector<double> sums{0};
  for (std::size_t i = 0; i < values.size(); ++i) {
    double value = values[i];
    if (i > 0 && i + 1 < values.size()) {
      const auto [low, high] = std::minmax(values[i - 1], values[i + 1]);
      value = std::clamp(value, low, high);
    }
    sums.push_back(sums.back() + value);
  }
  return sums;
}

class Trend {
 public:
  Trend(std::span<const Speed* const> series, double threshold)
      : series_(series), threshold_(threshold) {
    std::vector<double> rates;
    std::vector<double> ratios;
    for (const Speed* run : series) {
      rates.push_back(run->rate.centre);
      if (run->ratio) ratios.push_back(run->ratio->centre);
    }
    rate_sums_ = smoothed_sums(rates);
    if (ratios.size() == rates.size()) ratio_sums_ = smoothed_sums(ratios);
  }

  Step latest_step() const {
    const std::size_t end = series_.size();
    const std::size_t latest = level_start(end);
    if (latest == 0) return likeliest_step(0, end);
    Step step = step_at(level_start(latest), latest, end);
    // A step that was put too late has the new level on both sides.
    for (int count = 0; count < most_steps && step.start > 0; ++count) {
      if (verdict_at(step) != Change::same) break;
      step = step_at(level_start(step.start), step.start, end);
    }
    if (verdict_at(step) != Change::faster || end - step.step < 2) return step;
    // An earlier gain must not hide a fall that is in doubt.
    const Step later = likeliest_step(step.step, end);
    return std::expm1(later.contrast.rate.size) <= -threshold_ ? later : step;
  }

 private:
  Step step_at(std::size_t start, std::size_t split, std::size_t end) const {
    Step step{
        start, split,
        contrast(group_of(series_.subspan(start, split - start)),
                 group_of(series_.subspan(split, end - split)), scatter_along(series_, split))};
    step.contrast.tries = static_cast<int>(end - start - 1);
    return step;
  }

  Change verdict_at(const Step& step) const {
    return verdict_on(step.contrast, threshold_, false_alarm_share);
  }

  bool is_shown(const Step& step) const {
    const Change verdict = verdict_at(step);
    return verdict == Change::slower || verdict == Change::faster;
  }

  // The machine's own swings can hide from the rates where a library's speed changed.
  Step likeliest_step(std::size_t start, std::size_t end) const {
    const Step by_rate = step_at(start, best_split(rate_sums_, start, end), end);
    const std::size_t split =
        ratio_sums_.empty() ? by_rate.step : best_split(ratio_sums_, start, end);
    if (split == by_rate.step) return by_rate;
    const Judgement there = judge(by_rate.contrast, threshold_, false_alarm_share);
    if (there.moved != Moved::neither && !there.by_ratio) return by_rate;
    const Step by_ratio = step_at(start, split, end);
    const Judgement here = judge(by_ratio.contrast, threshold_, false_alarm_share);
    const bool ratio_moved = here.moved == Moved::ratio || here.moved == Moved::both;
    const bool is_in_doubt = there.verdict == Change::same && here.verdict == Change::inconclusive;
    return ratio_moved || is_in_doubt ? by_ratio : by_rate;
  }

  // Where the level that lasts until `end` began.
  std::size_t level_start(std::size_t end) const {
    std::size_t start = 0;
    for (int count = 0; count < most_steps && end - start >= 2; ++count) {
      const Step step = likeliest_step(start, end);
      if (!is_shown(step)) break;
      start = step.step;
    }
    return start;
  }

  std::span<const Speed* const> series_;
  double threshold_;
  std::vector<double> rate_sums_;
  std::vector<double> ratio_sums_;  // Empty unless every run has a ratio.
};

}  // namespace

Step latest_step(std::span<const Speed* const> series, double threshold) {
  return Trend(series, threshold).latest_step();
}

}  // namespace gpuvet::statistics
