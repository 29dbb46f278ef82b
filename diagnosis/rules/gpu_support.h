#pragma once

#include <vector>

#include "core/record/record.h"

namespace gpuvet {

// Whether the driver's release supports the GPUs. Where it does not, that is why the driver offers
// none. A driver that has started is not judged.
void add_gpu_support(const Machine& machine, Findings& driver_findings);

// The "GPU" and "Driver" lines under --gpu or --driver.
std::vector<Check> assumed_checks(const Machine& machine, const Findings& driver_findings);

}  // namespace gpuvet
