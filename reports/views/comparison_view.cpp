#include "reports/views/comparison_view.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/lists.h"
#include "core/record/change_words.h"
#include "reports/views/wording.h"

namespace gpuvet::reports {
namespace {

// Empty for a pair, where there is no doubt which record is meant.
std::string record_named(const Compared& compared, const char* preposition, int index) {
  if (compared.mode == CompareMode::pair || index < 0 || index >= std::ssize(compared.records))
    return "";
  return fmt::format("{} {}", preposition, compared.records[index].file);
}

std::string mark_of_change(const Comparison& row) {
  if (row.verdict == Change::slower) return row.after ? "SLOWER" : "FAILS";
  return row.verdict == Change::inconclusive ? "?" : name_of(row.verdict);
}

std::string remark_on_change(const Comparison& row) {
  text::Strings parts;
  if (!row.after) parts.push_back(row.reason);
  if (row.ratio_change) parts.push_back(signed_percent(*row.ratio_change) + " against the control");
  if (row.simulated) parts.emplace_back("simulated");
  return text::join(parts, "; ");
}

ComparisonLine line_of_change(const Comparison& row, const Compared& compared, double largest) {
  ComparisonLine line{.verdict = row.verdict,
                      .mark = mark_of_change(row),
                      .backend = row.backend,
                      .title = row.title,
                      .remark = remark_on_change(row),
                      .simulated = row.simulated};
  if (compared.mode == CompareMode::outliers) {
    line.record = record_named(compared, "in", row.record);
  } else if (row.verdict != Change::same) {
    line.record = record_named(compared, "since", row.record);
  }
  const std::string before = figure(row.before.value_or(0));
  line.rates = row.after ? fmt::format("{} -> {} {}", before, figure(*row.after), row.unit)
                         : fmt::format("{} {} -> none", before, row.unit);
  if (row.after) line.change = signed_percent(row.change);
  if (row.range)
    line.range = signed_percent(row.range->low) + " to " + signed_percent(row.range->high);
  if (row.verdict == Change::inconclusive) line.doubt = row.reason;
  line.share = largest > 0 ? std::abs(row.change) / largest : 0;
  return line;
}

std::string heading_of(const Compared& compared) {
  const auto& records = compared.records;
  if (records.size() == 2) return records[0].file + " -> " + records[1].file;
  return text::counted(records.size(), "record") + (compared.mode == CompareMode::trend
                                                        ? " of one machine, over time"
                                                        : ", each against the median of its peers");
}

std::string counts_in_words(const Record& record) {
  text::Strings parts;
  for (const Change verdict :
       {Change::slower, Change::faster, Change::same, Change::inconclusive}) {
    if (const auto count = std::ranges::count(record.comparisons, verdict, &Comparison::verdict))
      parts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  }
  if (const std::size_t count = record.compared->uncompared.size(); count > 0)
    parts.push_back(fmt::format("{} not compared", count));
  const bool on_cpu = find_by(record.comparisons, &Comparison::device, Device::cpu) != nullptr;
  return fmt::format("{}; threshold {:g}%{}", parts.empty() ? "no rows" : text::join(parts, ", "),
                     record.compared->threshold * 100,
                     on_cpu ? "; CPU rates are of the fastest samples" : "");
}

std::vector<DifferenceLine> difference_lines(const Compared& compared) {
  std::vector<DifferenceLine> lines;
  lines.reserve(compared.differences.size());
  for (const Difference& one : compared.differences) {
    lines.push_back({name_of(one.kind), one.name, change_in_words(one),
                     record_named(compared, "in", one.record),
                     one.suspected ? "likely cause (inferred)" : "", one.suspected});
  }
  std::ranges::stable_sort(lines, std::greater{}, &DifferenceLine::suspected);
  return lines;
}

std::vector<RecordLine> record_lines(const Compared& compared) {
  double highest = 0;
  for (const ComparedRecord& one : compared.records) {
    highest = std::max(highest, one.level.value_or(0));
  }
  std::vector<RecordLine> lines;
  for (const ComparedRecord& one : compared.records) {
    text::Strings remarks;
    if (one.slower_rows > 0) remarks.push_back(text::counted(one.slower_rows, "row") + " slower");
    if (!one.level) remarks.emplace_back("no row to compare");
    if (one.simulated) remarks.emplace_back("simulated");
    lines.push_back(
        {one.file, one.created, one.level ? percent(*one.level) : "", text::join(remarks, "; "),
         highest > 0 ? std::max(0.0, one.level.value_or(0)) / highest : 0, one.slower_rows > 0});
  }
  if (compared.mode == CompareMode::outliers) {
    std::ranges::stable_sort(lines, {},
                             [](auto& one) { return std::pair(!one.slower, one.share); });
  }
  return lines;
}

}  // namespace

std::optional<ComparisonView> comparison_view(const Record& record) {
  if (!record.compared) return std::nullopt;
  const Compared& compared = *record.compared;
  ComparisonView view{.heading = heading_of(compared),
                      .tally = counts_in_words(record),
                      .differences = difference_lines(compared),
                      .uncompared = compared.uncompared};
  double largest = 0;
  for (const Comparison& row : record.comparisons) {
    largest = std::max(largest, std::abs(row.change));
  }
  for (const Comparison& row : record.comparisons) {
    auto& unchanged = row.verdict == Change::same ? view.same : view.unsure;
    const bool changed = row.verdict == Change::slower || row.verdict == Change::faster;
    (changed ? view.changed : unchanged).push_back(line_of_change(row, compared, largest));
  }
  const bool among_peers = compared.mode == CompareMode::outliers;
  if (view.differences.empty() && (!among_peers || compared.verdict == Change::slower)) {
    view.no_differences = "The records hold no change of hardware, driver, library or setting.";
  }
  if (compared.mode != CompareMode::pair) {
    view.records_title =
        among_peers ? "Mean rate against the median record" : "Mean rate against the first record";
    view.records = record_lines(compared);
  }
  return view;
}

}  // namespace gpuvet::reports
