#pragma once

#include <vector>

#include "core/facts/surroundings.h"
#include "probes/site.h"

namespace gpuvet {

// A process holds one library of each name. For each ordered pair of frameworks in which the
// first loads its own copy of a library that the second also brings, this gives the second's state.
std::vector<OrderEffect> import_order_effects(const Site& site,
                                              const std::vector<Framework>& frameworks,
                                              bool in_one_process);

}  // namespace gpuvet
