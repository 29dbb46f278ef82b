#pragma once

#include "core/record/record.h"
#include "diagnosis/rules/context.h"

namespace gpuvet {

// The wrong thing is installed or running: a second copy, twin packages, another interpreter.
// Where one of these is the cause of a framework's errors in `findings`, it takes their place.
void judge_surroundings(const RuleContext& context, const Record& record, Findings& findings);

}  // namespace gpuvet
