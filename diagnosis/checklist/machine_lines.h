#pragma once

#include "diagnosis/checklist/check_line.h"
#include "diagnosis/resolve/resolve.h"

namespace gpuvet {

// The machine, the GPU and the driver; and for `check`, the Python.
Checklist machine_lines(const Situation& situation, const Causes& causes);
CheckLine python_line(const Facts& facts);

}  // namespace gpuvet
