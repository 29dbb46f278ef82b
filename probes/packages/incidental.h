#pragma once

#include <vector>

#include "core/facts/framework.h"
#include "probes/site.h"

namespace gpuvet {

// Marks the packages that came with others, and so need not use the GPU. Those that the user
// `named` never are.
void mark_incidental(const Site& site, const text::Strings& named,
                     std::vector<Framework>& frameworks);

}  // namespace gpuvet
