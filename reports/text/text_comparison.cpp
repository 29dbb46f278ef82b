#include "reports/text/text_comparison.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/lists.h"

namespace gpuvet::reports {
namespace {

constexpr std::size_t max_changed_lines = 12;
constexpr std::size_t max_difference_lines = 20;
constexpr std::size_t max_quiet_lines = 5;
constexpr std::size_t max_record_lines = 12;

template <class Line, class Cells>
std::vector<Spans> first_lines(const std::vector<Line>& lines, std::size_t most, Cells cells) {
  std::vector<Spans> rows;
  for (std::size_t i = 0; i < std::min(most, lines.size()); ++i) rows.push_back(cells(lines[i]));
  return rows;
}

void write_section(Terminal& out, const Spans& title, const std::vector<Spans>& rows,
                   std::size_t total) {
  out.paragraph();
  out.line(title);
  write_table(out, rows);
  if (total <= rows.size()) return;
  out.line(
      {{fmt::format("  and {} more, which --format json lists", total - rows.size()), Ink::faint}});
}

Ink change_ink(Change verdict) {
  if (verdict == Change::slower) return Ink::red;
  if (verdict == Change::inconclusive) return Ink::yellow;
  return verdict == Change::faster ? Ink::green : Ink::plain;
}

Spans comparison_cells(const ComparisonLine& line) {
  return {{line.mark, change_ink(line.verdict)},
          {fmt::format("{:>5}", line.change), Ink::bold},
          {line.backend},
          {line.title},
          {line.record},
          {line.rates},
          {line.remark, line.simulated ? Ink::yellow : Ink::faint}};
}

Spans difference_cells(const DifferenceLine& line) {
  return {{line.kind, Ink::faint},
          {line.name, Ink::bold},
          {line.record},
          {line.suspected ? line.change + "  <- " + line.remark : line.change,
           line.suspected ? Ink::yellow : Ink::plain}};
}

Spans record_cells(const RecordLine& line) {
  return {{line.file},
          {line.created, Ink::faint},
          {fmt::format("{:>4}", line.level), Ink::bold},
          {line.remark, line.slower ? Ink::red : Ink::plain}};
}

void write_compared_rows(Terminal& out, const ComparisonView& view) {
  auto rows = first_lines(view.changed, max_changed_lines, comparison_cells);
  append(rows, first_lines(view.unsure, max_quiet_lines, comparison_cells));
  // Many rows that are the same are only counted.
  const bool list_same = view.same.size() <= max_quiet_lines;
  if (list_same) append(rows, first_lines(view.same, max_quiet_lines, comparison_cells));
  write_section(out, {{view.heading, Ink::bold}, {": " + view.tally}}, rows,
                view.changed.size() + view.unsure.size() + (list_same ? view.same.size() : 0));
}

// Of a long trend: the first record, the latest ones, and those with slower rows.
std::vector<RecordLine> notable_records(const std::vector<RecordLine>& all) {
  if (all.size() <= max_record_lines) return all;
  std::vector<RecordLine> chosen;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const bool has_room = chosen.size() + max_quiet_lines < max_record_lines;
    if (i == 0 || (all[i].slower && has_room) || i + max_quiet_lines >= all.size())
      chosen.push_back(all[i]);
  }
  return chosen;
}

}  // namespace

void write_comparison(Terminal& out, const ComparisonView& view, CompareMode mode) {
  write_compared_rows(out, view);
  if (!view.records.empty()) {
    const auto chosen = mode == CompareMode::trend ? notable_records(view.records) : view.records;
    // Among peers, the slow ones and the few that come next.
    const auto slower =
        static_cast<std::size_t>(std::ranges::count(chosen, true, &RecordLine::slower));
    const std::size_t most = mode == CompareMode::trend
                                 ? max_record_lines
                                 : std::min(max_record_lines, slower + max_quiet_lines);
    write_section(out, {{view.records_title, Ink::bold}}, first_lines(chosen, most, record_cells),
                  view.records.size());
  }
  if (!view.differences.empty()) {
    write_section(out, {{"What changed", Ink::bold}},
                  first_lines(view.differences, max_difference_lines, difference_cells),
                  view.differences.size());
  } else if (!view.no_differences.empty()) {
    out.paragraph();
    out.line({{view.no_differences}});
  }
  if (view.uncompared.empty()) return;
  const auto cells = [](const UncomparedRow& row) {
    return Spans{{row.backend}, {row.title}, {row.reason, Ink::faint}};
  };
  write_section(out, {{"Not compared", Ink::bold}},
                first_lines(view.uncompared, 2 * max_quiet_lines, cells), view.uncompared.size());
}

}  // namespace gpuvet::reports
