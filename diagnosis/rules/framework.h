#pragma once

#include "core/facts/framework.h"
#include "core/record/record.h"
#include "diagnosis/rules/context.h"

namespace gpuvet {

// Adds what is wrong with one framework to `findings`, and names it in a driver's error that stops
// it. The real run outranks the model, and a symptom is left out where its cause is known.
void judge_framework(const RuleContext& context, const Framework& framework,
                     Findings& driver_findings, Findings& findings);

Check framework_check(const RuleContext& context, const Framework& framework,
                      const Findings& findings);

}  // namespace gpuvet
