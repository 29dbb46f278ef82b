#pragma once

#include "core/facts/framework.h"
#include "diagnosis/rules/context.h"

namespace gpuvet {

// Whether the installed build suits the machine: a CPU build beside a GPU, or the reverse.
Findings judge_build(const RuleContext& context, const Framework& framework);

}  // namespace gpuvet
