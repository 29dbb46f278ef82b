#pragma once

#include <vector>

#include "core/facts/measurement.h"

namespace gpuvet {

// How much of the plan's spare time these rows of one job can use: none without a large CPU row,
// half if its ratio to the team control is steady, and else all.
double spare_share_for(const std::vector<Measurement>& rows);

}  // namespace gpuvet
