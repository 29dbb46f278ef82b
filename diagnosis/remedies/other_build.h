#pragma once

#include "diagnosis/remedies/remedy.h"
#include "diagnosis/situation.h"

// Another build of a framework, for this system, Python, GPU and driver.
namespace gpuvet {

// The nearest one that the driver runs as it is; empty where the tables have none.
Remedy build_for_this_driver(const Situation& situation, const Examined& framework);

// The nearest one, after a newer driver if need be; or else where to choose one.
Remedy other_build(const Situation& situation, const Examined& framework);

// The same in place of a CPU build.
Remedy gpu_build(const Situation& situation, const Examined& framework);

// The distribution for that major version of CUDA; empty unless each has one of its own.
Remedy build_for_cuda(const Situation& situation, const Examined& framework,
                      std::optional<int> cuda);

// The extra that brings NVIDIA's wheels; empty for a framework that has none.
Remedy cuda_extra(const Situation& situation, const Examined& framework);

}  // namespace gpuvet
