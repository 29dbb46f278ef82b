#pragma once

#include <string>

#include "core/record/record.h"

namespace gpuvet::reports {

// The measurements as Google Benchmark's JSON, for compare.py and dashboards.
std::string gbench_report(const Record& record);

}  // namespace gpuvet::reports
