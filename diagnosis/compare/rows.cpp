#include "diagnosis/compare/rows.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/lists.h"
#include "core/base/text.h"
#include "diagnosis/compare/candidate.h"

namespace gpuvet::compare {
namespace {

using statistics::Group;
using statistics::Speed;
using Speeds = std::span<const Speed* const>;

// Each run's mean distance from a reference, over its rows.
class Levels {
 public:
  explicit Levels(std::size_t runs) : sums_(runs), counts_(runs) {}

  void add(const Column& column, double reference) {
    for (std::size_t i = 0; i < column.runs.size(); ++i) {
      sums_[column.runs[i]] += column.speeds[i]->rate.centre - reference;
      ++counts_[column.runs[i]];
    }
  }

  std::vector<std::optional<double>> shares() const {
    std::vector<std::optional<double>> result(sums_.size());
    for (std::size_t i = 0; i < sums_.size(); ++i) {
      if (counts_[i] > 0) result[i] = std::exp(sums_[i] / counts_[i]);
    }
    return result;
  }

 private:
  std::vector<double> sums_;
  std::vector<int> counts_;
};

Columns columns_of(const std::vector<Run>& runs) {
  Columns columns;
  for (int index = 0; index < std::ssize(runs); ++index) add_to(columns, runs, index);
  return columns;
}

// Rows that fail wherever they were tried have no column.
void list_failing_everywhere(const std::vector<Run>& runs, const Columns& columns,
                             JudgedRows& result) {
  std::set<RowKey> listed;
  for (const Run& run : runs) {
    for (const auto& [key, row] : run.rows) {
      const auto is_judged = [&](const JudgedRow& one) {
        return one.comparison.backend == key.backend && !one.comparison.after;
      };
      if (!row.failed || columns.contains(key) || !listed.insert(key).second) continue;
      if (std::ranges::none_of(result.rows, is_judged))
        result.uncompared.push_back(lacking_in(key, run));
    }
  }
}

Candidate step_in(const RowKey& key, const Column& column, double threshold) {
  const Speeds speeds = column.speeds;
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
  const Speeds speeds = column.speeds;
  if (speeds.size() < 3) return;
  const auto scatter = statistics::scatter_along(speeds, 0);
  for (std::size_t i = 1; i + 1 < speeds.size(); ++i) {
    const double lower = std::min(speeds[i - 1]->rate.centre, speeds[i + 1]->rate.centre);
    if (std::expm1(speeds[i]->rate.centre - lower) > -threshold) continue;
    const std::size_t earlier = std::min(i, reach);
    const Group left = statistics::group_of(speeds.subspan(i - earlier, earlier));
    const Group right =
        statistics::group_of(speeds.subspan(i + 1, std::min(speeds.size() - i - 1, reach)));
    const Group& around = left.rate.centre < right.rate.centre ? left : right;
    dips.push_back({&key, column.runs[i], column.runs[i - 1], around.rate.centre, true,
                    contrast(around, statistics::group_of(speeds.subspan(i, 1)), scatter)});
  }
}

std::vector<JudgedRow> certain_dips(const std::vector<Candidate>& dips, std::size_t tests,
                                    double threshold) {
  std::vector<double> chances(std::max(tests, dips.size()), 1);
  for (std::size_t i = 0; i < dips.size(); ++i) chances[i] = dips[i].contrast.chance();
  const double level = statistics::corrected_level(std::move(chances));
  std::vector<JudgedRow> rows;
  for (const Candidate& dip : dips) {
    if (verdict_on(dip.contrast, threshold, level) == Change::slower)
      rows.push_back(judged_row(dip, threshold, level));
  }
  return rows;
}

// The first run after `good` from which on those like `last` have the errors that it has.
int start_of_failure(const std::vector<Run>& runs, int good, int last) {
  int start = last;
  for (int at = last - 1; at > good; --at) {
    if (runs[at].command != runs[last].command) continue;
    if (!std::ranges::equal(runs[at].errors, runs[last].errors, {}, &RunError::id, &RunError::id))
      break;
    start = at;
  }
  return start;
}

std::optional<JudgedRow> failure_since(const RowKey& key, const Column& column,
                                       const std::vector<Run>& runs,
                                       const std::vector<int>& current) {
  const int good = column.runs.back();
  for (const int later : current) {
    if (later <= good) break;
    if (auto why = failure_of(runs[later], key, is_one_machine(runs[good], runs[later]))) {
      return failed_row(key, start_of_failure(runs, good, later), good,
                        column.speeds.back()->rate.centre, std::move(*why));
    }
  }
  return std::nullopt;
}

// The run whose rate is the median one.
int typical_run(const Column& column, double centre) {
  const auto nearest = std::ranges::min_element(
      column.speeds, {}, [&](const Speed* speed) { return std::abs(speed->rate.centre - centre); });
  return column.runs[nearest - column.speeds.begin()];
}

void add_peers(const RowKey& key, const Column& peers, std::vector<Candidate>& candidates,
               Levels& levels) {
  const Speeds speeds = peers.speeds;
  const Group all = statistics::group_of(speeds);
  const auto scatter = statistics::scatter_among(speeds);
  const int typical = typical_run(peers, all.rate.centre);
  levels.add(peers, all.rate.centre);
  for (std::size_t i = 0; i < speeds.size(); ++i) {
    const Group one = statistics::group_of(speeds.subspan(i, 1));
    candidates.push_back({&key, peers.runs[i], typical, all.rate.centre,
                          all.has_rounds && one.has_rounds, contrast(all, one, scatter)});
  }
}

void add_failures(const RowKey& key, const Column& column, const std::vector<Run>& runs,
                  JudgedRows& result) {
  if (column.runs.size() == runs.size()) return;
  const bool is_usual = 2 * column.runs.size() > runs.size();
  const double centre = statistics::group_of(column.speeds).rate.centre;
  const int typical = typical_run(column, centre);
  for (int index = 0; index < std::ssize(runs); ++index) {
    if (std::ranges::binary_search(column.runs, index)) continue;
    const bool expected = is_usual && runs[index].cpu == runs[typical].cpu;
    if (!expected && !runs[index].rows.contains(key)) continue;
    if (auto why = failure_of(runs[index], key, expected))
      result.rows.push_back(failed_row(key, index, typical, centre, std::move(*why)));
  }
}

// `peers` are the candidates of one row on one kind of hardware.
void list_outliers(std::span<const Candidate> peers, double threshold, double level,
                   JudgedRows& result) {
  bool any = false;
  for (const Candidate& peer : peers) {
    const Change verdict = verdict_on(peer.contrast, threshold, level);
    if (verdict != Change::slower && verdict != Change::faster) continue;
    result.rows.push_back(judged_row(peer, threshold, level));
    any = true;
  }
  if (any) return;
  const auto slowest = std::ranges::min_element(
      peers, {}, [](const Candidate& peer) { return peer.contrast.rate.size; });
  result.rows.push_back(judged_row(*slowest, threshold, level));
}

}  // namespace

std::size_t JudgedRows::count(Change verdict) const {
  return static_cast<std::size_t>(std::ranges::count(
      rows, verdict, [](const JudgedRow& row) { return row.comparison.verdict; }));
}

JudgedRows judge_series(const std::vector<Run>& runs, double threshold) {
  JudgedRows result;
  Levels levels(runs.size());
  std::vector<Candidate> steps;
  std::vector<Candidate> dips;
  std::size_t readings = 0;
  const auto columns = columns_of(runs);
  const int last = static_cast<int>(runs.size()) - 1;
  const std::vector<int> current = current_among(runs, indices_of(runs));
  for (const auto& [key, column] : columns) {
    const int latest = column.runs.back();
    if (column.runs.size() > 1) levels.add(column, column.speeds.front()->rate.centre);
    readings += column.runs.size();
    add_dips(key, column, threshold, dips);
    if (auto failed = failure_since(key, column, runs, current)) {
      result.rows.push_back(*std::move(failed));
    } else if (has(current, latest) && column.runs.size() > 1) {
      Candidate& step = steps.emplace_back(step_in(key, column, threshold));
      // A change that more records share is no passing load.
      if (runs.size() == 2 && is_one_machine(runs[0], runs[1]) && runs[0].cpu == runs[1].cpu)
        step.contrast.clock = statistics::clock_beside_load(*column.speeds[0], *column.speeds[1]);
    } else {
      result.uncompared.push_back(lacking_in(key, runs[latest == last ? last - 1 : last]));
    }
  }
  const double level = level_of(steps);
  for (const Candidate& step : steps) result.rows.push_back(judged_row(step, threshold, level));
  result.dips = certain_dips(dips, readings, threshold);
  list_failing_everywhere(runs, columns, result);
  result.levels = levels.shares();
  return result;
}

JudgedRows judge_peers(const std::vector<Run>& runs, double threshold) {
  constexpr std::size_t fewest_peers = 3;
  JudgedRows result;
  Levels levels(runs.size());
  std::vector<Candidate> candidates;
  std::vector<std::size_t> group_sizes;
  const auto columns = columns_of(runs);
  for (const auto& [key, column] : columns) {
    std::map<std::string_view, Column> by_hardware;
    for (std::size_t i = 0; i < column.runs.size(); ++i) {
      const int index = column.runs[i];
      by_hardware[runs[index].rows.at(key).device_name].add(index, *column.speeds[i]);
    }
    for (const auto& [hardware, peers] : by_hardware) {
      if (peers.runs.size() >= fewest_peers) {
        add_peers(key, peers, candidates, levels);
        group_sizes.push_back(peers.runs.size());
        continue;
      }
      text::Strings files;
      for (const int index : peers.runs) files.push_back(runs[index].file);
      result.uncompared.push_back(
          {key.backend, title_of(key),
           say("compared-row.few-peers", {{"hardware", hardware},
                                          {"files", list_of(Joint::all, files)},
                                          {"count", fewest_peers}})});
    }
    add_failures(key, column, runs, result);
  }
  const double level = level_of(candidates);
  std::span<const Candidate> rest = candidates;
  for (const std::size_t size : group_sizes) {
    list_outliers(rest.first(size), threshold, level, result);
    rest = rest.subspan(size);
  }
  list_failing_everywhere(runs, columns, result);
  result.levels = levels.shares();
  return result;
}

}  // namespace gpuvet::compare
