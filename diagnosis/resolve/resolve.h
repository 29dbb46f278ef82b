#pragma once

#include <vector>

#include "diagnosis/rule.h"

namespace gpuvet {

// A claim that stands, with all that was found out about it.
struct Cause {
  Claim claim;
  Severity severity = Severity::error;
  text::Strings stops;  // The names of the packages, or the interpreters, that fail because of it.
  Claims adopted;       // What it explains or hides, and what was merged into it.
};

using Causes = std::vector<Cause>;

// What the rules say of the situation, errors first and causes before what they stop. The order of
// `rules` does not matter. docs/architecture.md has the steps.
Causes resolve(const Situation& situation, const std::vector<Rule>& rules);

// The first of that severity, or null.
const Cause* first_with(const Causes& causes, Severity severity);

}  // namespace gpuvet
