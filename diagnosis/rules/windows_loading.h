#pragma once

#include <string>

#include "core/facts/library.h"
#include "core/record/finding.h"
#include "diagnosis/rules/context.h"

namespace gpuvet {

// Also true on Linux, of a DLL that is only read there.
bool is_about_windows(const RuleContext& context, const LoadProblem& problem);

// Gives the general finding for `problem` its Windows error number, cause and fix.
void explain_on_windows(const RuleContext& context, const LoadProblem& problem,
                        const LoadPrediction& prediction, Finding& finding);

// "?sizes@TensorImpl@c10@@QEBA..." is c10::TensorImpl::sizes. Templates are left as they are.
std::string undecorated(const std::string& symbol);

}  // namespace gpuvet
