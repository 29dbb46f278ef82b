#pragma once

#include <string>

#include "probes/packages/import_walk.h"
#include "probes/packages/kind.h"

// A package that gpuvet has no description of, known only by its files.
namespace gpuvet {

// Whether its import loads PyTorch: a module that it surely loads links to it, or it has any such
// module, or CUDA code, and imports PyTorch itself.
bool stands_on_torch(const Site& site, const Framework& package);

// Loads the native modules and libraries that its import is sure to load.
void model_any_import(ProcessModel& process, Framework& package);

// Loads the rest, which a later import must not find loaded. Their faults go to `on_plug_ins`, or
// to `on_demand` where a CUDA library is missing.
void model_plug_ins(ProcessModel& process, Framework& package);

}  // namespace gpuvet
