#pragma once

#include <optional>
#include <string>

#include "core/facts/framework.h"
#include "diagnosis/rules/context.h"

namespace gpuvet {

// A CUDA build that exists, and the commands that put it in the place of the installed one.
struct FittingBuild {
  std::string description;  // "PyTorch 2.5.1 for CUDA 12.4".
  std::string commands;     // One to a line.
  Version cuda;
  bool fits_driver = true;
};

// The nearest build of PyTorch or Paddle for this system, Python and GPU; for this driver too,
// where there is one.
std::optional<FittingBuild> fitting_build(const RuleContext& context, const Framework& framework);

// That build as a fix, or else where to choose one.
std::string other_build_fix(const RuleContext& context, const Framework& framework);

}  // namespace gpuvet
