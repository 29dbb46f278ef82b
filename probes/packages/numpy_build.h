#pragma once

#include "core/facts/framework.h"
#include "probes/site.h"

namespace gpuvet {

// Sets `built_for_numpy_1`, where NumPy 2 is installed.
void read_numpy_build(const Site& site, Framework& package);

}  // namespace gpuvet
