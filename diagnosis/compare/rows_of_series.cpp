#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/lists.h"
#include "diagnosis/compare/candidate.h"
#include "diagnosis/compare/standing_failure.h"
#include "diagnosis/compare/trend_step.h"

namespace gpuvet::compare {
namespace {

using statistics::Group;

Candidate step_in(const RowKey& key, const Column& column, double threshold) {
  const std::span speeds(column.speeds);
  const auto step = statistics::latest_step(speeds, threshold);
  const Group before = statistics::group_of(speeds.subspan(step.start, step.step - step.start));
  const bool has_rounds = before.has_rounds && speeds.back()->rate.rounds > 0;
  return {&key,       column.runs[step.step], column.runs[step.step - 1], before.rate.centre,
          has_rounds, step.contrast};
}

// Each run between two others, against the slower of its neighbours on either side.
void add_dips(const RowKey& key, const Column& column, double threshold,
              std::vector<Candidate>& dips) {
  constexpr std::size_t reach = 3;
  // Among more runs, a dip's own two steps hardly move the median step.
  constexpr std::size_t short_series = 16;
  const std::span speeds(column.speeds);
  if (speeds.size() < 3) return;
  const auto scatter = statistics::scatter_along(speeds, 0);
  const auto scatter_without = [&](int run) {
    return statistics::scatter_along(column.where([&](int one) { return one != run; }).speeds, 0);
  };
  for (std::size_t i = 1; i + 1 < speeds.size(); ++i) {
    const double lower = std::min(speeds[i - 1]->rate.centre, speeds[i + 1]->rate.centre);
    if (std::expm1(speeds[i]->rate.centre - lower) > -threshold) continue;
    const std::size_t earlier = std::min(i, reach);
    const Group left = statistics::group_of(speeds.subspan(i - earlier, earlier));
    const Group right =
        statistics::group_of(speeds.subspan(i + 1, std::min(speeds.size() - i - 1, reach)));
    const Group& around = left.rate.centre < right.rate.centre ? left : right;
    const auto noise = speeds.size() <= short_series ? scatter_without(column.runs[i]) : scatter;
    dips.push_back({&key, column.runs[i], column.runs[i - 1], around.rate.centre, true,
                    contrast(around, statistics::group_of(speeds.subspan(i, 1)), noise)});
  }
}

std::vector<JudgedRow> certain_dips(const Columns& columns, double threshold) {
  std::vector<Candidate> dips;
  std::size_t tests = 0;
  for (const auto& [key, column] : columns) {
    tests += column.runs.size();
    add_dips(key, column, threshold, dips);
  }
  std::vector<double> chances(tests, 1);
  for (std::size_t i = 0; i < dips.size(); ++i) chances[i] = dips[i].contrast.chance();
  const double level = statistics::corrected_level(std::move(chances));
  std::vector<JudgedRow> rows;
  for (const Candidate& dip : dips) {
    if (verdict_on(dip.contrast, threshold, level) == Change::slower)
      rows.push_back(judged_row(dip, threshold, level));
  }
  return rows;
}

// One machine's runs, or any two, with each row's rates.
class Series {
 public:
  Series(const std::vector<Run>& runs, double threshold)
      : runs_(runs),
        threshold_(threshold),
        all_(indices_of(runs)),
        current_(current_among(runs, all_)),
        columns_(columns_of(runs)) {
    for (auto& [key, column] : columns_) {
      Column benches = without_checks(column, runs);
      if (benches.runs.size() < 2) continue;
      if (key.device == Device::gpu && runs[column.runs.back()].is_check())
        up_to_checks_.emplace(key, column);
      column = std::move(benches);
    }
  }

  JudgedRows judged() const {
    JudgedRows result{.dips = certain_dips(columns_, threshold_)};
    std::set<std::pair<RowKey, int>> dips;
    for (const JudgedRow& dip : result.dips) dips.emplace(dip.key, dip.comparison.record);
    Levels levels(runs_.size());
    std::vector<Candidate> steps;
    for (const auto& entry : columns_) {
      const auto& [key, column] = entry;
      if (column.runs.size() > 1) levels.add(column, column.speeds.front()->rate.centre);
      add_lapses(key, column, result.lapses);
      // The end of a dip is no gain, and its depth is no noise.
      const auto is_level = [&](int run) { return !dips.contains({entry.first, run}); };
      if (auto failed = failure_in(key, column)) {
        result.rows.push_back(*std::move(failed));
      } else if (column.runs.size() > 1) {
        steps.push_back(step_of(key, column.where(is_level)));
      } else {
        result.uncompared.push_back(lone_row(key));
      }
    }
    add_steps(steps, result);
    add_unrepaired(result.lapses);
    list_failing_everywhere(runs_, columns_, result);
    result.levels = levels.shares();
    return result;
  }

 private:
  LaterRuns runs_after(int first) const {
    return {std::span(all_).subspan(first + 1), current_,
            is_one_machine(runs_[first], runs_.back())};
  }

  std::optional<JudgedRow> failure_in(const RowKey& key, const Column& column) const {
    auto failure = standing_failure(key, runs_, runs_after(column.runs.front()));
    if (!failure) return std::nullopt;
    const auto good = std::ranges::lower_bound(column.runs, failure->record) - 1;
    return failed_row(key, start_of_failure(key, failure->record, runs_, runs_after(*good)), *good,
                      column.speeds[good - column.runs.begin()]->rate.centre,
                      std::move(failure->why));
  }

  void add_lapses(const RowKey& key, const Column& column, std::set<int>& lapses) const {
    const LaterRuns later = runs_after(column.runs.front());
    for (const int at : later.all) {
      if (std::ranges::binary_search(column.runs, at)) continue;
      if (failed_in_place_of(key, runs_[at], later.keep_their_parts) != nullptr) lapses.insert(at);
    }
  }

  // A row that never worked is no regression, but a later bench of other work does not end it.
  void add_unrepaired(std::set<int>& lapses) const {
    if (runs_.size() == 2) return;  // Of a pair, only the second is judged.
    for (const int at : all_) {
      const auto stands = [&](const auto& entry) {
        return entry.second.failed && !is_repaired(entry.first, at, runs_, all_);
      };
      if (!runs_[at].is_check() && std::ranges::any_of(runs_[at].rows, stands)) lapses.insert(at);
    }
  }

  Candidate step_of(const RowKey& key, const Column& column) const {
    Candidate step = step_in(key, column, threshold_);
    // A change that more records share is no passing load.
    if (runs_.size() == 2 && is_one_machine(runs_[0], runs_[1]) && runs_[0].cpu == runs_[1].cpu)
      step.contrast.clock = statistics::clock_beside_load(*column.speeds[0], *column.speeds[1]);
    return step;
  }

  std::optional<JudgedRow> loss_in_checks(const RowKey& key, double level) const {
    const auto found = up_to_checks_.find(key);
    if (found == up_to_checks_.end()) return std::nullopt;
    JudgedRow row = judged_row(step_in(key, found->second, threshold_), threshold_, level);
    if (row.comparison.verdict != Change::slower) return std::nullopt;
    return row;
  }

  // Of a row that the latest runs did not measure, only a loss still counts.
  void add_steps(const std::vector<Candidate>& steps, JudgedRows& result) const {
    const double level = level_of(steps);
    for (const Candidate& step : steps) {
      JudgedRow row = judged_row(step, threshold_, level);
      if (row.comparison.verdict != Change::slower)
        row = loss_in_checks(row.key, level).value_or(row);
      if (row.comparison.verdict == Change::slower ||
          has(current_, columns_.at(row.key).runs.back())) {
        result.rows.push_back(std::move(row));
      } else {
        result.uncompared.push_back(lone_row(row.key));
      }
    }
  }

  LoneRow lone_row(const RowKey& key) const {
    const int latest = columns_.at(key).runs.back();
    std::vector<int> others = all_;
    others.erase(others.begin() + latest);
    return lacking_in(key, runs_[counterpart_of(runs_[latest], runs_, others)]);
  }

  const std::vector<Run>& runs_;
  double threshold_;
  std::vector<int> all_;
  std::vector<int> current_;
  Columns columns_;
  Columns up_to_checks_;  // The GPU rows that a check timed after the last of their benches.
};

}  // namespace

JudgedRows judge_series(const std::vector<Run>& runs, double threshold) {
  return Series(runs, threshold).judged();
}

}  // namespace gpuvet::compare
