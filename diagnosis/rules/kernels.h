#pragma once

#include <vector>

#include "core/record/record.h"
#include "diagnosis/rules/context.h"

namespace gpuvet {

// Whether the framework's libraries hold code that each GPU and the driver can run. A computation
// that was right on a GPU outranks the prediction for it.
Findings judge_kernels(const RuleContext& context, const Framework& framework);

// A "Kernels" line for each GPU, with a step for each library that holds GPU code.
std::vector<Check> kernel_checks(const RuleContext& context, const Record& record);
// For `deps`: the architectures of each library.
std::vector<Check> architecture_checks(const std::vector<GpuCode>& code);

}  // namespace gpuvet
