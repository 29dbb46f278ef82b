#pragma once

#include <string_view>
#include <vector>

#include "core/base/text.h"

namespace gpuvet {

// The rows of an embedded data file: cells parted by `|`, with `#` comments and blank lines.
std::vector<text::Strings> table_rows(std::string_view table);

}  // namespace gpuvet
