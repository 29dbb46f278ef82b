#include <algorithm>
#include <cmath>

#include "core/base/lists.h"
#include "diagnosis/compare/candidate.h"
#include "diagnosis/compare/standing_failure.h"

namespace gpuvet::compare {
namespace {

// One row on every machine that verified it before and after.
struct FleetColumn {
  std::vector<statistics::Paired> speeds;
  std::vector<Candidate> candidates;  // One for each, without its contrast.
};

using FleetColumns = std::map<RowKey, FleetColumn>;

Columns columns_among(const std::vector<Run>& runs, const std::vector<int>& side) {
  Columns columns;
  for (const int index : side) add_to(columns, runs, index);
  return columns;
}

void add_paired(const RowKey& key, const Column& before, const Column& after, FleetColumns& fleet) {
  auto series = before.speeds;
  append(series, after.speeds);
  auto& [kept_key, column] = *fleet.try_emplace(key).first;
  const auto& paired = column.speeds.emplace_back(
      statistics::Paired{statistics::group_of(before.speeds), statistics::group_of(after.speeds),
                         statistics::scatter_along(series, before.speeds.size())});
  column.candidates.push_back({&kept_key, after.runs.back(), before.runs.back(),
                               paired.before.rate.centre,
                               paired.before.has_rounds && paired.after.has_rounds});
}

// The last of `later`, if that is a check which finds a GPU slower than `before`.
std::optional<Column> slower_check(const RowKey& key, const Column& before, const Column& later,
                                   const std::vector<Run>& runs, double threshold) {
  if (key.device != Device::gpu || !runs[later.runs.back()].is_check()) return std::nullopt;
  Column check = later.where([&](int run) { return run == later.runs.back(); });
  const auto found =
      contrast(statistics::group_of(before.speeds), statistics::group_of(check.speeds));
  const double level = statistics::corrected_level({found.chance()});
  if (verdict_on(found, threshold, level) != Change::slower) return std::nullopt;
  return check;
}

void add_machine_rows(const std::vector<Run>& runs, const Pairing& machine, double threshold,
                      FleetColumns& fleet, JudgedRows& result) {
  const Columns before = columns_among(runs, machine.before);
  const Columns after = columns_among(runs, machine.after);
  const std::vector<int> current = current_among(runs, machine.after);
  for (const auto& [key, column] : before) {
    const int baseline = column.runs.back();
    const int last = counterpart_of(runs[baseline], runs, machine.after);
    const auto later = after.find(key);
    const bool is_same =
        machine.by != PairedBy::position || is_one_machine(runs[baseline], runs[last]);
    if (auto failure = standing_failure(key, runs, {machine.after, current, is_same})) {
      result.rows.push_back(failed_row(key, failure->record, baseline,
                                       column.speeds.back()->rate.centre, std::move(failure->why)));
    } else if (later != after.end()) {
      const Column first = without_checks(column, runs);
      const Column second = slower_check(key, column, later->second, runs, threshold)
                                .value_or(without_checks(later->second, runs));
      const bool suffice = !first.runs.empty() && !second.runs.empty();
      add_paired(key, suffice ? first : column, suffice ? second : later->second, fleet);
    } else {
      result.uncompared.push_back(lacking_in(key, runs[last]));
    }
  }
  for (const auto& [key, column] : after) {
    if (before.contains(key)) continue;
    const int earlier = counterpart_of(runs[column.runs.back()], runs, machine.before);
    result.uncompared.push_back(lacking_in(key, runs[earlier]));
  }
}

// A machine that is too noisy alone has the change that the fleet shows, if it measures it too.
void settle_by_fleet(JudgedRow& judged, const statistics::Judgement& fleet, double threshold) {
  Comparison& row = judged.comparison;
  if (row.verdict != Change::inconclusive || fleet.moved == Moved::neither) return;
  const bool by_ratio = fleet.by_ratio && row.ratio_change;
  const double change = by_ratio ? *row.ratio_change : row.change;
  if ((fleet.verdict == Change::slower ? -change : change) < threshold) return;
  row.verdict = fleet.verdict;
  row.moved = fleet.moved;
  row.change = change;
  if (by_ratio) row.range = row.ratio_range;
  judged.reason = say("compared-row.by-fleet");
}

}  // namespace

JudgedRows judge_fleet(const std::vector<Run>& runs, const std::vector<Pairing>& machines,
                       double threshold) {
  JudgedRows result;
  result.levels.resize(runs.size());
  FleetColumns fleet;
  for (const Pairing& machine : machines) {
    if (machine.is_paired()) add_machine_rows(runs, machine, threshold, fleet, result);
  }
  std::vector<Candidate> own;
  std::vector<Candidate> common;  // One for each column.
  for (auto& [key, column] : fleet) {
    const auto contrasts = statistics::contrasts_in_fleet(column.speeds);
    for (std::size_t i = 0; i < column.candidates.size(); ++i)
      column.candidates[i].contrast = contrasts.each[i];
    append(own, column.candidates);
    common.push_back({.contrast = contrasts.common});
  }
  constexpr std::size_t fewest_machines = 3;
  const double own_level = level_of(own);
  const double common_level = level_of(common);
  auto next = common.begin();
  for (const auto& [key, column] : fleet) {
    const auto together = statistics::judge((next++)->contrast, threshold, common_level);
    for (const Candidate& candidate : column.candidates) {
      JudgedRow& row = result.rows.emplace_back(judged_row(candidate, threshold, own_level));
      if (column.candidates.size() >= fewest_machines) settle_by_fleet(row, together, threshold);
    }
  }
  return result;
}

}  // namespace gpuvet::compare
