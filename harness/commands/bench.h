#pragma once

#include "core/facts/facts.h"
#include "harness/cli/options.h"

namespace gpuvet {

// For `check`: one short, verified GEMM on every backend and every GPU.
void add_quick_benchmark(const Options& options, Facts& facts);

}  // namespace gpuvet
