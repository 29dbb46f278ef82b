#pragma once

#include "core/record/record.h"

namespace gpuvet {

// Completes the record of `deps`, whose verdict says nothing of the GPU.
void diagnose_dependencies(Record& record, const LoadPrediction& prediction);

}  // namespace gpuvet
