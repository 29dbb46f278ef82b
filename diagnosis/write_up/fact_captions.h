#pragma once

#include "catalog/language.h"
#include "core/facts/facts.h"

namespace gpuvet {

// Sets the members of the facts that are words, such as `found_by`, from the enums beside them.
// Trials and surveyed environments, which no report shows, are left without.
void add_words(Facts& facts, const Language& language);

}  // namespace gpuvet
