#pragma once

#include <vector>

#include "core/facts/measurement.h"
#include "core/record/finding.h"

namespace gpuvet {

// One finding for each kind of fault on each device, however many backends show it.
Findings judge_measurements(const std::vector<Measurement>& measurements);

}  // namespace gpuvet
