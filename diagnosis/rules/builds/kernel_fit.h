#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/words.h"
#include "core/facts/facts.h"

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
enum class LibraryRole { own, core, optional };

struct LibraryFit : CodeFit {
  const Library* library = nullptr;
  const GpuCode* code = nullptr;
  LibraryRole role = LibraryRole::optional;

  // "no code for sm_86; it has sm_70, sm_75".
  Words describe(const Gpu& gpu) const;
  // cuDNN promises to work on later GPUs only from 9.0 on, and cuBLAS 10 fails on them in places.
  bool predates_gpu() const;
  bool is_cudnn() const;
};

struct FrameworkFit {
  Fit own = Fit::cubin;  // Of its own libraries, taken together.
  std::vector<LibraryFit> libraries;

  // Whether the framework cannot do without a library that has this fit.
  bool depends_on(const LibraryFit& one) const {
    return one.role == LibraryRole::core || (one.role == LibraryRole::own && one.fit == own);
  }
};

FrameworkFit fit_of(const Facts& facts, const Framework& framework, const Gpu& gpu);

// "sm_80, sm_86, PTX compute_86".
Words architectures_of(const GpuCode& code);

}  // namespace gpuvet
