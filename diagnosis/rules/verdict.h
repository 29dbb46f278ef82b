#pragma once

#include "core/record/record.h"

namespace gpuvet {

// The verdict on a record whose facts and findings are complete.
Verdict reach_verdict(const Record& record, bool gpu_expected, bool ran);

// `broken`, with the first error as its summary; nullopt where there is no error.
std::optional<Verdict> broken_verdict(const Findings& findings);

}  // namespace gpuvet
