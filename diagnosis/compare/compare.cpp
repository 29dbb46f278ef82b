#include "diagnosis/compare/compare.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "core/base/text.h"
#include "diagnosis/compare/conclusions.h"
#include "diagnosis/compare/rows.h"

namespace gpuvet::compare {
namespace {

// Keeps the record of a very large comparison within what `report` reads.
constexpr std::size_t most_listed_rows = 5000;

CompareMode mode_for(const std::vector<Run>& runs) {
  if (runs.size() == 2) return CompareMode::pair;
  std::set<std::string_view> machines;
  std::set<std::string_view> processors;
  std::set<std::string_view> times;
  for (const Run& run : runs) {
    if (!run.machine.empty()) machines.insert(run.machine);
    processors.insert(run.cpu);
    times.insert(run.created);
  }
  // Ranks of one job on one machine run at the same time, and make no trend.
  const bool in_turn = 2 * times.size() > runs.size();
  const bool is_trend = machines.size() == 1 && processors.size() == 1 && in_turn;
  return is_trend ? CompareMode::trend : CompareMode::outliers;
}

int urgency_of(Change verdict) {
  if (verdict == Change::slower) return 0;
  if (verdict == Change::faster) return 1;
  return verdict == Change::inconclusive ? 2 : 3;
}

Change overall_verdict(const JudgedRows& judged) {
  for (const Change verdict :
       {Change::slower, Change::faster, Change::inconclusive, Change::same}) {
    if (judged.count(verdict) > 0) return verdict;
  }
  return Change::inconclusive;
}

std::vector<ComparedRecord> list_of(const std::vector<Run>& runs, const JudgedRows& judged) {
  std::vector<ComparedRecord> records;
  records.reserve(runs.size());
  for (const Run& run : runs) {
    records.push_back({.file = run.file,
                       .created = run.created,
                       .machine = run.machine,
                       .level = judged.levels[records.size()],
                       .simulated = run.simulated});
  }
  for (const auto* rows : {&judged.rows, &judged.dips}) {
    for (const auto& [row, baseline] : *rows) {
      if (row.verdict == Change::slower) ++records[row.record].slower_rows;
    }
  }
  return records;
}

}  // namespace

Result<double> parse_threshold(std::string_view typed) {
  std::string number = text::replace_all(text::trim(typed), ",", ".");
  const bool is_percent = number.ends_with('%');
  if (is_percent) number = std::string(text::trim(number.substr(0, number.size() - 1)));
  char* end = nullptr;
  const double value = std::strtod(number.c_str(), &end);
  // Nobody means half of the rate by 0.5, nor a twentieth of a percent by 0.05.
  constexpr double largest_share = 0.5;
  const double share = is_percent || value > largest_share ? value / 100 : value;
  if (!is_percent && value == largest_share)
    return Error{"--threshold 0.5 could be either 0.5% or 50%; write one of those"};
  if (*end == '\0' && share > 0 && share < 1) return share;
  return Error{fmt::format(
      "--threshold must be above 0% and below 100%, written as 5, 5% or 0.05; '{}' is not", typed)};
}

void compare_runs(std::vector<Run> runs, double threshold, Record& record) {
  const CompareMode mode = mode_for(runs);
  if (mode == CompareMode::trend) std::ranges::stable_sort(runs, {}, &Run::created);
  JudgedRows judged =
      mode == CompareMode::outliers ? judge_peers(runs, threshold) : judge_series(runs, threshold);
  for (auto* rows : {&judged.rows, &judged.dips}) {
    std::ranges::stable_sort(*rows, {}, [](const JudgedRow& row) {
      return std::pair(urgency_of(row.comparison.verdict), row.comparison.change);
    });
  }
  record.simulated = std::ranges::any_of(runs, &Run::simulated);
  Compared& compared = record.compared.emplace(Compared{.mode = mode,
                                                        .verdict = overall_verdict(judged),
                                                        .threshold = threshold,
                                                        .records = list_of(runs, judged)});
  draw_conclusions(runs, judged, record);
  judged.rows.resize(std::min(judged.rows.size(), most_listed_rows));
  judged.uncompared.resize(std::min(judged.uncompared.size(), most_listed_rows));
  for (JudgedRow& row : judged.rows) record.comparisons.push_back(std::move(row.comparison));
  compared.uncompared = std::move(judged.uncompared);
}

}  // namespace gpuvet::compare
