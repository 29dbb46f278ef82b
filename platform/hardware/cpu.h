#pragma once

#include "core/facts/machine.h"

namespace gpuvet {

// The processor as this process sees it. usable_cores follows the affinity mask alone.
Cpu detect_cpu();

// Whether the cores are virtual ones, which a host may move between its own.
bool has_hypervisor();

struct CoreCounts {
  int logical = 1;
  int allowed = 1;  // By the affinity mask.
};
CoreCounts count_cores();

}  // namespace gpuvet
