#pragma once

#include "core/facts/surroundings.h"
#include "core/record/finding.h"
#include "diagnosis/rules/context.h"

namespace gpuvet {

// Adds what an upgrade left behind. A stale library takes the place of the errors that it causes.
void judge_leftovers(const RuleContext& context, const Leftovers& left, const Framework& framework,
                     Findings& findings);

}  // namespace gpuvet
