#pragma once

#include <string>

#include "diagnosis/remedies/remedy.h"
#include "diagnosis/situation.h"

namespace gpuvet {

// The name of the file that needs the library; the library's own if the program asked for it.
std::string asker_of(const LoadProblem& problem);
// Empty where no package lists that file.
std::string askers_package(const LoadProblem& problem, const LoadPrediction& prediction);

// PyTorch's builds before 2.3 or so count on symbols that MKL 2024.1 no longer carries.
bool needs_old_mkl(const Situation& situation, const LoadProblem& problem);

// For Linux, and for Windows where dll_remedy knows no better.
Remedy library_remedy(const Situation& situation, const LoadProblem& problem);

Remedy with_search_folders(const text::Strings& folders);

// Takes a library that a variable brought in out of the way. Empty if none did.
Remedy without_stray(const std::string& file, const Search& search);

}  // namespace gpuvet
