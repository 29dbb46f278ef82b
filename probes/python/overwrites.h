#pragma once

#include <string>

#include "probes/site.h"

namespace gpuvet {

// Of the packages that list a native file, the one whose RECORD has the size and hash that the file
// has now. Null where only one lists it, or where that cannot be told.
const Package* last_writer_of(const Site& site, const std::string& file);

}  // namespace gpuvet
