#pragma once

#include <optional>

#include "diagnosis/remedies/remedy.h"
#include "diagnosis/situation.h"

namespace gpuvet {

// A build of the package that has code for this GPU.
Remedy build_for_gpu(const Situation& situation, const Examined& package, const Gpu& gpu);

// A release of a library that the package loads, such as cuDNN, that has.
Remedy library_for_gpu(const Situation& situation, const Examined& package, const Library& library,
                       const Gpu& gpu);

// A driver that reads this version of PTX.
Remedy driver_for_ptx(const std::optional<Version>& floor);

}  // namespace gpuvet
