#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/fields.h"
#include "core/base/version.h"

namespace gpuvet {

// The layout of std::string in GCC's library. Code of one kind cannot call code of the other.
GPUVET_ENUM(StringAbi, unknown, pre_cxx11, cxx11)

// The PyTorch that an extension was built for, beside the one that is installed.
struct TorchFit {
  std::optional<Version> built_for;
  bool or_newer = false;
  std::string stated_by;       // Where `built_for` was read.
  bool checks_cuda = false;    // Its import refuses a PyTorch for another CUDA.
  bool has_operators = false;  // It computes on PyTorch's tensors, and so on their device.
  std::string installed;       // "2.5.1+cu124".
  std::optional<Version> installed_cuda;
  StringAbi installed_abi = StringAbi::unknown;
  GPUVET_FIELDS(built_for, or_newer, stated_by, checks_cuda, has_operators, installed,
                installed_cuda, installed_abi)
};

GPUVET_ENUM(ToolKind, c_compiler, cxx_compiler, python_headers, libcuda_link, ptxas, nvcc, ninja,
            libaio)

// Something that a package needs in order to compile.
struct CompileTool {
  ToolKind kind = ToolKind::c_compiler;
  std::optional<std::string> path;  // Absent where it is not found.
  std::string sought;               // What found it, or where it was looked for.
  std::optional<Version> version;
  // Of nvcc: the releases of GCC, or of the MSVC toolset, that it accepts.
  std::optional<Version> oldest_host;
  std::optional<Version> newest_host;
  GPUVET_FIELDS(kind, path, sought, version, oldest_host, newest_host)
};

}  // namespace gpuvet
