#pragma once

#include <vector>

#include "core/base/text.h"

namespace gpuvet::reports {

// A table for every format to draw. Each line has a cell for each heading, not yet escaped.
struct CellTable {
  text::Strings headings;
  std::vector<text::Strings> lines;
};

}  // namespace gpuvet::reports
