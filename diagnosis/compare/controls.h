#pragma once

#include <vector>

#include "diagnosis/compare/compared_run.h"

namespace gpuvet::compare {

// Gives each row of the runs that are set against each other its speed by the best control that
// all of them have. A check has none of the large ones, and no say.
void choose_controls(std::vector<Run>& runs, const std::vector<int>& compared);

}  // namespace gpuvet::compare
