#pragma once

#include <vector>

#include "diagnosis/remedies/remedy.h"
#include "diagnosis/situation.h"

// For the CUDA libraries that a package does not find, all at once.
namespace gpuvet {

using AbsentLibraries = std::vector<const LoadProblem*>;

// A copy that would serve, under the library's name or another. Empty where the machine has none.
std::string copy_at_hand(const Examined& package, const LoadProblem& absent);

// The CUDA that the package wants them of, by their names or by its build.
std::optional<int> cuda_wanted_by(const Examined& package, const AbsentLibraries& absent);

// Puts the copies at hand within reach, and installs the rest. Empty where that cannot be spelled
// out.
Remedy supply_cuda_libraries(const Situation& situation, const Examined& package,
                             const AbsentLibraries& absent);

}  // namespace gpuvet
