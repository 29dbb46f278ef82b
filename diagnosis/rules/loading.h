#pragma once

#include "core/facts/library.h"
#include "core/record/finding.h"
#include "diagnosis/rules/context.h"

namespace gpuvet {

// An error for each thing that stops a load, causes first.
Findings judge_load(const RuleContext& context, const LoadPrediction& prediction);

// A warning for each deleted library whose place another copy has taken.
Findings judge_replacements(const RuleContext& context, const LoadPrediction& prediction);

}  // namespace gpuvet
