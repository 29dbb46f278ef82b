#pragma once

#include <vector>

#include "core/facts/framework.h"
#include "diagnosis/rules/context.h"

namespace gpuvet {

// What is wrong with the frameworks, taken together: one that fails because of another that it
// imports is listed under that one's error, and so is one that a driver's error stops.
Findings judge_packages(const RuleContext& context, const std::vector<Framework>& frameworks,
                        Findings& driver_findings);

}  // namespace gpuvet
