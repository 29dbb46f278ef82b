#pragma once

#include <string>

#include "core/facts/facts.h"
#include "probes/site.h"

namespace gpuvet {

// Adds a script's imports to the question, after those that it has.
Status add_script_imports(const Site& site, const std::string& script, Question& question);

}  // namespace gpuvet
