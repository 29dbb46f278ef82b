#pragma once

#include "core/record/record.h"
#include "harness/cli/options.h"

namespace gpuvet {

// For `check`: one short, verified GEMM on every backend and every GPU.
void add_quick_benchmark(const Options& options, Record& record);

}  // namespace gpuvet
