#pragma once

#include <vector>

#include "core/facts/framework.h"
#include "diagnosis/rules/context.h"

// What a framework's run showed of each GPU.
namespace gpuvet {

// The first of the driver's GPUs on which a step failed, where that is known.
const Gpu* failed_gpu(const Machine& machine, const FrameworkRun& run);

// Whether the run was right on a GPU of the same compute capability as `gpu`.
bool computed_on_kind_of(const Machine& machine, const FrameworkRun& run, const Gpu& gpu);

// Says in the error of a failed run on which cards it fails, and how to use only the others.
void name_failed_gpus(const RuleContext& context, const FrameworkRun& run, Finding& error);

// A line for each GPU, to follow the steps.
std::vector<Step> gpu_steps(const FrameworkRun& run);

}  // namespace gpuvet
