#pragma once

#include "core/facts/framework.h"
#include "probes/site.h"

// The NVIDIA packages that a framework declares, and what that says of a missing library.
namespace gpuvet {

// Those that hold without an extra: "nvidia-cublas==13.4.3.11".
text::Strings requirements_of(const Site& site, const Framework& framework);

// Says what to install for an NVIDIA library that no installed package lists.
void name_requirements(const Site& site, const Framework& framework, LoadPrediction& prediction);

void read_pinned_cudnn(const Site& site, Framework& framework);

// cuDNN and NVRTC open further parts of their own, which differ from release to release. So any
// that a package in use lists and has lost is missed sooner or later.
void add_deleted_parts(const Site& site, Framework& framework);

}  // namespace gpuvet
