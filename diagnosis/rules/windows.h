#pragma once

#include <optional>

#include "core/record/record.h"
#include "diagnosis/rules/context.h"

namespace gpuvet {

// The cause of a failed run that the loader model did not predict, where Windows is to blame.
std::optional<Finding> windows_cause_of_failure(const RuleContext& context,
                                                const Framework& framework);

// What is amiss on a Windows machine although nothing has failed yet.
Findings judge_windows(const RuleContext& context, const Record& record);

}  // namespace gpuvet
