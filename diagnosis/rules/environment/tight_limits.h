#pragma once

#include "catalog/words.h"
#include "core/facts/machine.h"

namespace gpuvet {

// Each limit that can keep a library from loading or from starting its threads: "ulimit -v is 6
// GiB".
Lines memory_limits_of(const Machine& machine);
// Those, and any low limit on threads.
Lines tight_limits_of(const Machine& machine);

}  // namespace gpuvet
