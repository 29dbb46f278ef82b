#pragma once

#include <cstddef>
#include <string>

#include "core/record/record.h"

namespace gpuvet::reports {

inline constexpr std::size_t html_limit_bytes = 500'000;

// One page that needs no other file, no network and no JavaScript, with the whole record inside.
// To stay within the limit it leaves out folded parts, and if need be packs the record.
std::string html_report(const Record& record);

}  // namespace gpuvet::reports
