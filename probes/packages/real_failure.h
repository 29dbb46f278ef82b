#pragma once

#include <string_view>
#include <vector>

#include "core/facts/framework.h"
#include "probes/site.h"

namespace gpuvet {

// The libraries that a process asked for and did not get, from glibc's log under LD_DEBUG=files.
std::vector<FailedLoad> failed_loads_in(std::string_view loader_log);

// Looks into what the package's real failure names. It loads those files in the model, into the
// process as it really was, and sets `on_failure` and `lacking`.
void look_into_failure(const Site& site, Framework& package);

}  // namespace gpuvet
