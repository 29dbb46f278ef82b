#include <algorithm>

#include "embedded/changes_template.h"
#include "embedded/records_template.h"
#include "reports/html/blocks.h"
#include "reports/html/fill.h"
#include "reports/views/comparison_tables.h"

namespace gpuvet::reports {
namespace {

// The first `shown` of a list stand open, and the others are folded under `title`.
template <class Line, class Draw>
void add_list(HtmlBlocks& blocks, const std::vector<Line>& lines, std::size_t shown,
              const std::string& title, Draw draw) {
  const auto middle = lines.begin() + static_cast<std::ptrdiff_t>(std::min(shown, lines.size()));
  if (middle != lines.begin()) blocks.push_back({draw(std::vector<Line>(lines.begin(), middle))});
  if (middle == lines.end()) return;
  const std::vector<Line> rest(middle, lines.end());
  blocks.push_back(html_fold({title, std::to_string(rest.size())}, draw(rest)));
}

}  // namespace

HtmlBlocks comparison_blocks(const ComparisonView& view) {
  constexpr std::size_t max_open = 20;
  constexpr std::size_t max_quiet = 5;
  const auto changes = [](std::vector<ComparisonLine> lines) {
    return fill_list(embedded::changes_template, std::move(lines));
  };
  const auto records = [](std::vector<RecordLine> lines) {
    return fill_list(embedded::records_template, std::move(lines));
  };
  const auto differences = [](const std::vector<DifferenceLine>& lines) {
    return html_table(difference_table(lines));
  };
  const auto uncompared = [](const std::vector<UncomparedRow>& rows) {
    return html_table(uncompared_table(rows));
  };
  const auto all_or_none = [](const auto& lines) {
    return lines.size() <= max_quiet ? lines.size() : 0;
  };

  HtmlBlocks blocks{html_heading(view.heading, view.tally)};
  add_list(blocks, view.changed, max_open, "More rows that changed", changes);
  add_list(blocks, view.unsure, all_or_none(view.unsure), "Inconclusive rows", changes);
  add_list(blocks, view.same, all_or_none(view.same), "Rows that are the same", changes);
  add_list(blocks, view.uncompared, 0, "Not compared", uncompared);
  if (!view.differences.empty() || !view.no_differences.empty())
    blocks.push_back(html_heading("What changed", view.no_differences));
  add_list(blocks, view.differences, max_open, "More differences", differences);
  if (!view.records.empty()) blocks.push_back(html_heading(view.records_title));
  add_list(blocks, view.records, 2 * max_open, "More records", records);
  return blocks;
}

}  // namespace gpuvet::reports
