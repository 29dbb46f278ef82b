#include "reports/html/blocks.h"

#include "embedded/fold_template.h"
#include "embedded/table_template.h"
#include "reports/html/fill.h"

namespace gpuvet::reports {
namespace {

// On a narrow screen a cell stands under its own heading.
struct TableCell {
  std::string heading;
  std::string text;
  GPUVET_FIELDS(heading, text)
};

struct TableValues {
  text::Strings headings;
  std::vector<Items<TableCell>> lines;
  GPUVET_FIELDS(headings, lines)
};

}  // namespace

HtmlBlock html_heading(const std::string& title, const std::string& hint) {
  return {fill("<h2>{{title}}{{#hint}} <small>{{hint}}</small>{{/hint}}</h2>",
               json::to_value(Fold{title, hint}))};
}

HtmlBlock html_fold(const Fold& fold, std::string_view html) {
  return {fill(embedded::fold_template, json::to_value(fold), {{"content", html}}),
          fold.is_open ? "" : fold.title};
}

std::string html_table(const CellTable& table) {
  TableValues values{table.headings};
  for (const text::Strings& line : table.lines) {
    std::vector<TableCell>& cells = values.lines.emplace_back().items;
    for (std::size_t i = 0; i < line.size(); ++i) {
      cells.push_back({i == 0 || line[i].empty() ? "" : table.headings.at(i), line[i]});
    }
  }
  return fill(embedded::table_template, json::to_value(values));
}

}  // namespace gpuvet::reports
