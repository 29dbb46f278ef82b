#pragma once

#include "core/record/record.h"
#include "diagnosis/rules/context.h"

namespace gpuvet {

// Warns of a pair of frameworks that works in one order only. Where `imports` asks for the order
// that fails, that is an error, and takes the place of its symptoms in `findings`.
void judge_import_order(const RuleContext& context, const Record& record,
                        const text::Strings& imports, Findings& findings);

// Two of Intel's or LLVM's OpenMP runtimes in one process.
void judge_openmp(const RuleContext& context, const Record& record, Findings& findings);

}  // namespace gpuvet
