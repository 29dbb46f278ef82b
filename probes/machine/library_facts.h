#pragma once

#include "core/facts/library.h"
#include "probes/site.h"

namespace gpuvet {

// Adds the owning package and, for one of NVIDIA's libraries, the version.
void identify(const Site& site, Library& library);

// Adds what packages know to a prediction: who owns each file, which listed files are gone, and
// where an unsearched copy of a missing one lies.
void attribute(const Site& site, LoadPrediction& prediction);

}  // namespace gpuvet
