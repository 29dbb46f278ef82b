#pragma once

#include <string>

#include "core/facts/framework.h"
#include "probes/site.h"

// What shows that a package is one for the GPU.
namespace gpuvet {

struct GpuSigns {
  bool cuda = false;  // It links to, carries or names a CUDA library, or holds GPU code.
  bool torch = false;
};

GpuSigns gpu_signs_in(const Site& site, const text::Strings& native_files);

// The native files that the package lists, or else those in its folder.
text::Strings native_files_of(const Site& site, const Framework& package);

// The main module of each installed package that shows a sign, but for NVIDIA's own and for those
// of the `known` packages.
text::Strings modules_with_gpu_signs(const Site& site, const text::Strings& known);

// The CUDA that the libraries which it loads or misses are of.
std::optional<Version> cuda_loaded_by(const Framework& package);

}  // namespace gpuvet
