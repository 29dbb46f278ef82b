#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/fields.h"
#include "core/base/version.h"

namespace gpuvet {

// The layout of std::string in GCC's library. Code of one kind cannot call code of the other.
GPUVET_ENUM(StringAbi, unknown, pre_cxx11, cxx11)

GPUVET_ENUM(FitSource, none, version, conda_record, metadata, build_info)

// The PyTorch that an extension was built for, beside the one that is installed.
struct TorchFit {
  std::optional<Version> built_for;
  bool or_newer = false;
  FitSource source = FitSource::none;  // Where `built_for` was read.
  bool checks_cuda = false;            // Its import refuses a PyTorch for another CUDA.
  bool has_operators = false;          // It computes on PyTorch's tensors, and so on their device.
  std::string installed;               // "2.5.1+cu124".
  std::optional<Version> installed_cuda;
  StringAbi installed_abi = StringAbi::unknown;
  std::string stated_by;  // Words for `source`.
  GPUVET_FIELDS(built_for, or_newer, stated_by, source, checks_cuda, has_operators, installed,
                installed_cuda, installed_abi)

  Version installed_release() const { return Version::parse(installed).value_or(Version{}); }
};

// A declared requirement that is absent, or installed in another version.
struct UnmetRequirement {
  std::string of;  // The package that declares it.
  std::string name;
  std::string range;
  std::string installed;             // The version; empty where it is absent.
  std::vector<std::string> modules;  // That it has, or by its name would have.
  bool is_imported = false;          // The checked package always imports one of those.
  bool is_for_gpu = false;           // It is of an extra such as [cuda12].
  GPUVET_FIELDS(of, name, range, installed, modules, is_imported, is_for_gpu)
};

// A module, or a name in one, that one package imports and another installed one lacks.
struct LackingImport {
  std::string module;
  std::string member;  // Empty where the module itself is lacking.
  std::string file;    // That imports it.
  std::string asker;   // The packages of `file` and of `module`. The first may be empty.
  std::string provider;
  GPUVET_FIELDS(module, member, file, asker, provider)
};

GPUVET_ENUM(ToolKind, c_compiler, cxx_compiler, python_headers, libcuda_link, ptxas, nvcc, ninja,
            libaio)

GPUVET_ENUM(ToolSearch, place, place_and_path, header_folders, named_by_variable, names_on_path,
            visual_studio, any_toolkit, usual_folder)

// Something that a package needs in order to compile.
struct CompileTool {
  ToolKind kind = ToolKind::c_compiler;
  std::optional<std::string> path;        // Absent where it is not found.
  ToolSearch search = ToolSearch::place;  // What found it, or where it was looked for.
  std::vector<std::string> places;        // The names or paths of that search.
  std::string variable;
  std::optional<Version> version;
  // Of nvcc: the releases of GCC, or of the MSVC toolset, that it accepts.
  std::optional<Version> oldest_host;
  std::optional<Version> newest_host;
  std::string sought;  // Words for `search`.
  GPUVET_FIELDS(kind, path, sought, search, places, variable, version, oldest_host, newest_host)
};

}  // namespace gpuvet
