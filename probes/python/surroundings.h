#pragma once

#include <vector>

#include "core/facts/facts.h"
#include "probes/site.h"

namespace gpuvet {

// The modules of the frameworks that are installed in it.
text::Strings frameworks_in(const Host& host, const PythonEnvironment& python);

// What lies around the checked packages. The site has a Python.
Surroundings survey_surroundings(const Site& site, const std::vector<Framework>& frameworks,
                                 const Question& question);

}  // namespace gpuvet
