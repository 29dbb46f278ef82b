#include "core/base/table.h"

namespace gpuvet {

std::vector<text::Strings> table_rows(std::string_view table) {
  std::vector<text::Strings> rows;
  for (const auto line : text::lines(table)) {
    if (text::trim(line).empty() || line.starts_with('#')) continue;
    auto& row = rows.emplace_back();
    for (const auto& cell : text::split(line, "|")) row.emplace_back(text::trim(cell));
  }
  return rows;
}

}  // namespace gpuvet
