#pragma once

#include "diagnosis/resolve/resolve.h"

namespace gpuvet {

// Says in the error of each failed run on which cards it fails, and how to use only the others.
void name_failed_gpus(const Situation& situation, Causes& causes);

}  // namespace gpuvet
