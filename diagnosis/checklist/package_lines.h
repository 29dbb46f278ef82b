#pragma once

#include "diagnosis/checklist/check_line.h"
#include "diagnosis/resolve/resolve.h"

namespace gpuvet {

// One for each checked package, with the steps of its run.
Checklist package_lines(const Situation& situation, const Causes& causes);

bool is_stopped(const Framework& package, const Causes& causes);

}  // namespace gpuvet
