#pragma once

#include "core/facts/facts.h"
#include "harness/bench/planning/bench_plan.h"

namespace gpuvet {

// Visits every job once in each round, each time in a new worker, and adds the rows and the roofs
// to the facts. After Ctrl-C it adds those that it has.
void run_benchmark(const BenchPlan& plan, Facts& facts);

}  // namespace gpuvet
