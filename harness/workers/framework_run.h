#pragma once

#include "core/facts/facts.h"

namespace gpuvet {

// Imports the facts's frameworks in the user's interpreter, and takes each up its steps. With
// `in_order` each is imported after those before it.
void run_frameworks(Facts& facts, bool in_order, double timeout_seconds);

}  // namespace gpuvet
