#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "core/base/text.h"
#include "reports/views/cell_table.h"

namespace gpuvet::reports::markdown {

// What is cut first comes first.
enum class Rank { background, context, note, result, checklist, warning, error, verdict };

// A stretch of the report that stays well-formed with any number of its lines.
struct Part {
  std::string name;  // For the notice that says what was cut; not escaped.
  Rank rank = Rank::background;
  std::string head;
  text::Strings lines;
  std::string tail;
  bool keeps_end = false;  // As a traceback should.
};

using Parts = std::vector<Part>;

// These take text that is not escaped.
Part table(std::string name, Rank rank, const CellTable& section);
Part fenced(std::string name, Rank rank, const text::Strings& lines);
Part titled(Part part, const std::string& hint = "");
Part folded(Part part, const std::string& hint = "");

// Joins the parts. Lines go from the lowest rank up, and from the end back, until it all fits.
std::string fitted(Parts parts, std::size_t limit_bytes);

}  // namespace gpuvet::reports::markdown
