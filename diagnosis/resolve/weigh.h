#pragma once

#include "diagnosis/resolve/resolve.h"

namespace gpuvet {

// Sets the claims against the real run and against each other, and gives those that stand, in the
// same order. Each of the others is adopted by one of them.
Causes weigh(const Situation& situation, Claims claims);

}  // namespace gpuvet
