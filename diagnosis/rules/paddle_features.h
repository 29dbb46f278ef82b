#pragma once

#include "core/facts/framework.h"
#include "diagnosis/rules/context.h"

namespace gpuvet {

// What a Paddle that works on one GPU still cannot do: mixed precision, and several GPUs together.
Findings judge_paddle_features(const RuleContext& context, const Framework& framework);

}  // namespace gpuvet
