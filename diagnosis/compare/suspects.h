#pragma once

#include <vector>

#include "diagnosis/compare/aspects.h"

namespace gpuvet::compare {

// The indices of the changes that can explain why `row` got slower, the likeliest first.
std::vector<std::size_t> suspects(const std::vector<AspectChange>& changes, const Comparison& row);

}  // namespace gpuvet::compare
