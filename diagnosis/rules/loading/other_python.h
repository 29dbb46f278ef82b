#pragma once

#include <optional>

#include "diagnosis/claim.h"
#include "diagnosis/situation.h"

namespace gpuvet {

// A native module that is named for another Python, or that imports another Python's DLL.
std::optional<Claim> built_for_other_python(const Situation& situation, const LoadProblem& problem,
                                            const LoadPrediction& prediction);

}  // namespace gpuvet
