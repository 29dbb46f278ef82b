#pragma once

#include <vector>

#include "core/facts/surroundings.h"
#include "probes/site.h"

namespace gpuvet {

// `frameworks` are those that were read at `site`, which has a Python. Under --import they were
// read in one process.
Surroundings survey_surroundings(const Site& site, const std::vector<Framework>& frameworks,
                                 bool in_one_process);

}  // namespace gpuvet
