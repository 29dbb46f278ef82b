#pragma once

#include <optional>
#include <string>
#include <vector>

#include "diagnosis/claim.h"
#include "diagnosis/situation.h"

// What keeps a package from compiling. Its own rule says how much that matters.
namespace gpuvet {

struct Toolchain {
  Toolchain(const Situation& in, const Examined& of);

  // Null for a tool that was not looked for.
  const CompileTool* tool(ToolKind kind) const;
  bool lacks(ToolKind kind) const;
  // A toolkit of PyTorch's major version that no variable names; null where there is none.
  const Toolkit* unused_toolkit() const;
  // Empty where no variable names one.
  std::string named_toolkit() const;

  const Situation& situation;
  const Examined& package;
  std::optional<Version> torch_cuda;
};

Claims missing_tools(const Toolchain& chain, const std::vector<ToolKind>& kinds);
std::optional<Claim> unsupported_host_compiler(const Toolchain& chain);
// An nvcc of another major version than PyTorch's CUDA; or else the one above.
std::optional<Claim> unfit_toolkit(const Toolchain& chain);

}  // namespace gpuvet
