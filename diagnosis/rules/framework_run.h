#pragma once

#include "core/facts/framework.h"
#include "diagnosis/rules/context.h"

namespace gpuvet {

bool found_gpu_busy(const Step& step);
bool ran_out_of_memory(const Step& step);

// What the real run showed, for a failure whose cause no other rule names.
Findings judge_run(const RuleContext& context, const Framework& framework);

}  // namespace gpuvet
