#pragma once

#include <vector>

#include "core/facts/facts.h"
#include "platform/host.h"

namespace gpuvet {

// Of each library that has some.
std::vector<GpuCode> gpu_code_of(const Host& host, const std::vector<Library>& libraries);

// Adds that of all that the frameworks load. Without a GPU to ask about, nothing is read.
void survey_gpu_code(const Host& host, Facts& facts);

}  // namespace gpuvet
