#pragma once

#include <optional>

#include "core/facts/surroundings.h"
#include "probes/site.h"

namespace gpuvet {

// What an upgrade of the framework failed to remove. Where the files do not tell which of several
// records is theirs, `releases` has them all.
std::optional<Leftovers> leftovers_of(const Site& site, const Framework& framework);

}  // namespace gpuvet
