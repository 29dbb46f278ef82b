#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/facts/framework.h"
#include "core/facts/outcome.h"
#include "diagnosis/rules/context.h"

// Whether the code in each library suits one GPU. docs/architectures.md has the rules.
namespace gpuvet {

// Best first.
enum class Fit { cubin, compiled, ptx_too_new, none };

struct CodeFit {
  Fit fit = Fit::none;
  std::string entry;                   // The one that the driver would take: "sm_86".
  std::optional<Version> ptx_version;  // Where that entry is PTX.
};

// `core` is what every matmul or convolution needs of cuBLAS and cuDNN.
enum class Role { own, core, optional };

struct LibraryFit : CodeFit {
  const Library* library = nullptr;
  const GpuCode* code = nullptr;
  Role role = Role::optional;

  // "no code for sm_86; it has sm_70, sm_75".
  std::string describe(const Gpu& gpu) const;
};

struct FrameworkFit {
  Fit own = Fit::cubin;  // Of its own libraries, taken together.
  std::vector<LibraryFit> libraries;

  // Whether the framework cannot do without a library that has this fit.
  bool depends_on(const LibraryFit& one) const {
    return one.role == Role::core || (one.role == Role::own && one.fit == own);
  }
};

FrameworkFit fit_of(const RuleContext& context, const Framework& framework, const Gpu& gpu);

// "sm_80, sm_86, PTX compute_86".
std::string architectures_of(const GpuCode& code);

}  // namespace gpuvet
