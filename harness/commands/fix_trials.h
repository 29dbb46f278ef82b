#pragma once

#include "core/facts/facts.h"
#include "platform/host.h"

namespace gpuvet {

// Tries each fix that changes the search for libraries in the model, and adds what files would
// show then to the facts.
void add_trials(const Host& host, Facts& facts);

}  // namespace gpuvet
