#pragma once

#include "diagnosis/claim.h"
#include "diagnosis/remedies/cuda_libraries_remedy.h"

namespace gpuvet {

// NVIDIA's libraries that are not found, and that no package has lost.
AbsentLibraries absent_cuda_in(const LoadPrediction& prediction);

// `claims` are those of `prediction`. Where several CUDA libraries are absent, that is one cause.
Claims with_absent_cuda_as_one(const Situation& situation, const Examined& package,
                               const LoadPrediction& prediction, Claims claims);

}  // namespace gpuvet
