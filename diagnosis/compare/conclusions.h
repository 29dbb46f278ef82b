#pragma once

#include <vector>

#include "core/record/record.h"
#include "diagnosis/compare/rows.h"

namespace gpuvet::compare {

// Adds the differences, the findings and the verdict to a record that has its `compared`. The rows
// come worst first.
void draw_conclusions(const std::vector<Run>& runs, const JudgedRows& judged, Record& record);

}  // namespace gpuvet::compare
