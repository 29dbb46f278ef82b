#pragma once

#include <cstddef>
#include <string_view>

#include "core/base/result.h"
#include "core/record/record.h"

namespace gpuvet::reports {

inline constexpr std::size_t max_record_bytes = std::size_t{64} << 20;

// A saved record: JSON in UTF-8 or UTF-16, or the HTML report that embeds it. An error completes
// "cannot read FILE: ". It does no I/O.
Result<Record> read_record(std::string_view bytes);

}  // namespace gpuvet::reports
