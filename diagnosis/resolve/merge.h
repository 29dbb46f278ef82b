#pragma once

#include "diagnosis/resolve/resolve.h"

namespace gpuvet {

// Makes one finding of those that have one cure. The first of them keeps its place.
Causes merge_by_cure(Causes causes);

}  // namespace gpuvet
