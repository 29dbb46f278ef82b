#pragma once

#include "core/record/finding.h"
#include "core/record/record.h"

namespace gpuvet {

// What the figures of the allocator rows show of each GPU's memory.
Findings judge_memory(const Record& record);

}  // namespace gpuvet
