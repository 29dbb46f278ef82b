#pragma once

#include <string>

#include "core/base/result.h"
#include "core/facts/library.h"
#include "probes/site.h"

namespace gpuvet {

// What loading `file` brings in: alone, as ldd shows it, or in the site's Python. The file itself
// is the first library. An Error says that the file itself cannot be read.
Result<LoadPrediction> predict_dependencies(const Site& site, const std::string& file);

}  // namespace gpuvet
