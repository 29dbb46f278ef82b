#pragma once

#include "core/facts/framework.h"
#include "diagnosis/rules/context.h"

namespace gpuvet {

// What keeps Triton or DeepSpeed from compiling at run time, or the user from building an extension
// for PyTorch or Paddle. `torch` is null where PyTorch is not among the frameworks.
Findings judge_compiling(const RuleContext& context, const Framework& framework,
                         const Framework* torch);

}  // namespace gpuvet
