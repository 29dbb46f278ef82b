#include "diagnosis/compare/candidate.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "catalog/change_words.h"

namespace gpuvet::compare {
namespace {

Comparison blank_comparison(const RowKey& key, int record, double before) {
  return {.workload = key.workload,
          .backend = key.backend,
          .dtype = key.dtype,
          .shape = key.shape,
          .variant = key.variant,
          .device = key.device,
          .device_index = key.device_index,
          .threads = key.threads,
          .unit = key.unit,
          .record = record,
          .before = std::exp(before),
          .simulated = key.simulated};
}

Words doubt_about(const Comparison& row, const Candidate& candidate, double threshold) {
  if (!candidate.has_rounds) return say("compared-row.no-rounds");
  if (row.threads > 1 && candidate.contrast.distance >= threshold)
    return say("compared-row.distant-cores");
  if (row.ratio_change) {
    const bool rate_moved = std::abs(row.change) >= threshold;
    const bool ratio_moved = std::abs(*row.ratio_change) >= threshold;
    if (rate_moved && !ratio_moved) return say("compared-row.control-too");
    if (ratio_moved && !rate_moved) return say("compared-row.control-alone");
  }
  return say("compared-row.noisy");
}

// Names what keeps `key` from a row of `other` that is nearly the same.
Words absence_from(const Run& other, const RowKey& key) {
  const auto differs_only_in = [&](auto member) {
    return std::ranges::any_of(other.rows, [&](const auto& entry) {
      if (!entry.second.speed || entry.first.backend != key.backend) return false;
      RowKey changed = key;
      changed.*member = entry.first.*member;
      return changed == entry.first;
    });
  };
  const Words file = other.file;
  if (differs_only_in(&RowKey::simulated))
    return say("compared-row.other-simulated", {{"file", file}});
  if (differs_only_in(&RowKey::threads)) return say("compared-row.other-threads", {{"file", file}});
  if (differs_only_in(&RowKey::device_index))
    return say("compared-row.other-gpu", {{"file", file}});
  if (differs_only_in(&RowKey::shape)) return say("compared-row.other-shape", {{"file", file}});
  if (differs_only_in(&RowKey::dtype)) return say("compared-row.other-type", {{"file", file}});
  return say("compared-row.absent", {{"file", file}});
}

}  // namespace

std::size_t JudgedRows::count(Change verdict) const {
  return static_cast<std::size_t>(std::ranges::count(
      rows, verdict, [](const JudgedRow& row) { return row.comparison.verdict; }));
}

void add_to(Columns& columns, const std::vector<Run>& runs, int index) {
  for (const auto& [key, row] : runs[index].rows) {
    if (row.speed) columns[key].add(index, *row.speed);
  }
}

Columns columns_of(const std::vector<Run>& runs) {
  Columns columns;
  for (int index = 0; index < std::ssize(runs); ++index) add_to(columns, runs, index);
  return columns;
}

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

Column without_checks(const Column& column, const std::vector<Run>& runs) {
  return column.where([&](int run) { return !runs[run].is_check(); });
}

int counterpart_of(const Run& other, const std::vector<Run>& runs, const std::vector<int>& side) {
  const Run* like = latest_of(runs, side, other.command);
  return like == nullptr ? side.back() : static_cast<int>(like - runs.data());
}

double level_of(const std::vector<Candidate>& candidates) {
  std::vector<double> chances;
  chances.reserve(candidates.size());
  for (const Candidate& candidate : candidates) chances.push_back(candidate.contrast.chance());
  return statistics::corrected_level(std::move(chances));
}

JudgedRow judged_row(const Candidate& candidate, double threshold, double level) {
  const statistics::Contrast& contrast = candidate.contrast;
  const auto judgement = statistics::judge(contrast, threshold, level);
  Comparison row = blank_comparison(*candidate.key, candidate.record, candidate.before);
  row.change = std::expm1(contrast.rate.size);
  row.after = std::exp(candidate.before + contrast.rate.size);
  row.verdict = judgement.verdict;
  row.moved = judgement.moved;
  row.range = judgement.range;
  row.ratio_range = judgement.ratio_range;
  if (contrast.ratio) row.ratio_change = std::expm1(contrast.ratio->size);
  if (judgement.by_ratio) {
    row.change = *row.ratio_change;
    row.range = judgement.ratio_range.value_or(judgement.range);
  }
  Words reason;
  if (row.verdict == Change::inconclusive) reason = doubt_about(row, candidate, threshold);
  const bool but_for_load = row.verdict == Change::same && judgement.by_ratio;
  if (but_for_load) {
    reason = say("compared-row.passing-load",
                 {{"change", signed_percent(std::expm1(contrast.rate.size))}});
  }
  return {std::move(row), candidate.baseline, *candidate.key, std::move(reason), but_for_load};
}

JudgedRow failed_row(const RowKey& key, int record, int baseline, double before, Words why) {
  Comparison row = blank_comparison(key, record, before);
  row.change = -1;
  row.verdict = Change::slower;
  return {std::move(row), baseline, key, std::move(why)};
}

LoneRow lacking_in(const RowKey& key, const Run& run) {
  const auto found = run.rows.find(key);
  return {key.backend, title_of(key),
          found == run.rows.end() ? absence_from(run, key)
                                  : say("compared-row.no-rate",
                                        {{"file", run.file}, {"reason", found->second.reason}})};
}

bool is_one_machine(const Run& first, const Run& second) {
  if (first.machine.empty() || second.machine.empty()) return first.cpu == second.cpu;
  return first.machine == second.machine;
}

}  // namespace gpuvet::compare
