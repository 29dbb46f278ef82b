#pragma once

#include "core/facts/framework.h"
#include "diagnosis/rules/context.h"

namespace gpuvet {

// Whether the driver, the CUDA runtime, cuBLAS and cuDNN that a CUDA build gets fit it and each
// other. A GPU computation that was right outranks every prediction here.
Findings judge_cuda_stack(const RuleContext& context, const Framework& framework);

// Of those, only whether their major versions are the ones that it was built for.
Findings majors_fit_build(const RuleContext& context, const Framework& framework);

// The same question of the driver, for toolkits.
Findings judge_toolkits(const RuleContext& context);

}  // namespace gpuvet
