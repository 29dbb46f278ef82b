#pragma once

#include "diagnosis/remedies/remedy.h"
#include "diagnosis/situation.h"

namespace gpuvet {

// The build of an extension that fits the installed PyTorch. It has a `torch_fit`.
Remedy fitting_extension(const Situation& situation, const Examined& extension);

}  // namespace gpuvet
