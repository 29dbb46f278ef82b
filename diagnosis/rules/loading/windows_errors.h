#pragma once

#include "catalog/words.h"
#include "core/facts/library.h"

// Evidence on a DLL. Each is empty for a problem that never reached the Windows loader.
namespace gpuvet {

Words searched_line(const LoadProblem& problem);
Words windows_error_line(const LoadProblem& problem);

}  // namespace gpuvet
