#pragma once

#include "diagnosis/remedies/remedy.h"
#include "diagnosis/situation.h"

namespace gpuvet {

// Also true on Linux, of a DLL that is only read there.
bool is_about_windows(const Situation& situation, const LoadProblem& problem);

Remedy dll_remedy(const Situation& situation, const LoadProblem& problem,
                  const LoadPrediction& prediction);

// Makes the load of `problem` search these folders too.
Remedy reaching_folders(const Situation& situation, const LoadProblem& problem,
                        const text::Strings& folders);

}  // namespace gpuvet
