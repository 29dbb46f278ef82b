#pragma once

// Why verified rates are lower than they could be. None of these findings is an error.

#include "core/record/record.h"

namespace gpuvet {

// Throttling, the PCIe link, other programs, and a rate far below the peak.
Findings judge_gpu_speed(const Record& record);

// The battery, the container's quota, old kernels, a fall over time, and Ctrl-C.
Findings judge_machine_speed(const Record& record, bool gpu_expected);

}  // namespace gpuvet
