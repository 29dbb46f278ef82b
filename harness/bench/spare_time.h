#pragma once

#include <vector>

#include "core/facts/measurement.h"

namespace gpuvet {

// Until when these rows of one job get further rounds, in seconds from the start of the run. A
// shared machine keeps a mood for some seconds, so a short run sees only one. Zero without a large
// CPU row.
double spare_seconds_for(const std::vector<Measurement>& rows, bool cores_are_virtual);

}  // namespace gpuvet
