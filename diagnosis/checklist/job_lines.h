#pragma once

#include "diagnosis/checklist/check_line.h"
#include "diagnosis/situation.h"

namespace gpuvet {

// What `watch` measured, a line for each kind of figure.
Checklist job_lines(const Situation& situation, JobVerdict verdict);

}  // namespace gpuvet
