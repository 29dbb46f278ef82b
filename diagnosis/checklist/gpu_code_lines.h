#pragma once

#include <vector>

#include "diagnosis/checklist/check_line.h"
#include "diagnosis/situation.h"

namespace gpuvet {

// One for each GPU, with a step for each library that holds GPU code.
Checklist kernel_lines(const Situation& situation);

// For `deps`: the architectures of each library.
Checklist architecture_lines(const std::vector<GpuCode>& code);

}  // namespace gpuvet
