#pragma once

#include "core/facts/facts.h"
#include "harness/bench/planning/choices.h"

namespace gpuvet {

// Runs the GEMMs and forward convolutions through PyTorch and Paddle, at the sizes of the record's
// rows, and adds their rows and a preset's timings. `installed` has the environment's modules.
void run_framework_benchmarks(const BenchChoices& choices, const text::Strings& installed,
                              std::optional<double> timeout_seconds, Facts& facts);

}  // namespace gpuvet
