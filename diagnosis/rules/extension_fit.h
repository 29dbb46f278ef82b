#pragma once

#include "core/facts/framework.h"
#include "diagnosis/rules/context.h"

namespace gpuvet {

// An extension that was built for another PyTorch, another CUDA or the other string ABI. An error
// here accounts for whatever else keeps it from loading.
Findings judge_extension_fit(const RuleContext& context, const Framework& extension);

// Native modules that were built for NumPy 1, beside NumPy 2.
Findings judge_numpy_fit(const RuleContext& context, const Framework& framework);

}  // namespace gpuvet
