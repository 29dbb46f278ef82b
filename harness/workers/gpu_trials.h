#pragma once

#include <functional>
#include <vector>

#include "core/facts/framework.h"
#include "core/facts/machine.h"

namespace gpuvet {

// Runs the framework in a new process that sees only the GPU of this index.
using RunOnOneGpu = std::function<FrameworkRun(int index)>;

// After a run on a machine with several GPUs, says in `framework.run.gpus` how each one fared. A
// failure on one card can end or spoil the process, so each is then tried alone. `seen` are the
// GPUs that the run had.
void try_each_gpu(const std::vector<Gpu>& gpus, const std::vector<int>& seen, Framework& framework,
                  const RunOnOneGpu& run_alone);

}  // namespace gpuvet
