#pragma once

#include <vector>

#include "core/facts/machine.h"
#include "core/record/finding.h"
#include "core/record/record.h"

namespace gpuvet {

// At most one finding for what keeps CUDA from a GPU: the cause, and not what follows from it.
// It is an error if a GPU is expected, and otherwise a note. Where the driver was not started,
// only what files and variables show is judged.
Findings judge_driver(const Machine& machine, bool gpu_expected);

// The "GPU" and "Driver" lines.
std::vector<Check> driver_checks(const Machine& machine, const Findings& driver_findings);

}  // namespace gpuvet
