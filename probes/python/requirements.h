#pragma once

#include <string>
#include <vector>

#include "core/facts/package_facts.h"
#include "probes/site.h"

namespace gpuvet {

// What the package requires on this system and Python, without extras.
text::Strings required_names(const Site& site, const Package& package);

// Whether it is there only because another installed package requires it.
bool is_only_required(const Site& site, const Package& package);

// Of the package, and of those that it requires, directly or not. `judged` are packages whose own
// requirements are left out, and gets those that this call has looked at.
std::vector<UnmetRequirement> unmet_requirements(const Site& site, const Package& package,
                                                 text::Strings& judged);

}  // namespace gpuvet
