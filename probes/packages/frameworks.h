#pragma once

#include <string>
#include <vector>

#include "core/base/result.h"
#include "core/facts/framework.h"
#include "probes/packages/kind.h"

namespace gpuvet {

const std::vector<FrameworkKind>& framework_kinds();
// For a module that is not in that list, a kind that goes by the package's files alone.
const FrameworkKind& kind_of(const std::string& module);

// The modules that the words of --import mean. A framework goes by its module's, its package's or
// its own name, in any case.
Result<text::Strings> modules_named(const text::Strings& names);

// What the files say of the module, if it is installed.
Framework described(const Site& site, const FrameworkKind& kind);

// Reads frameworks from their files, and predicts how they load. With `modules`, these are
// imported into one process in that order, and one that is absent has no location. Without, every
// installed package for the GPU is imported alone, or after PyTorch if it builds on that. What a
// module needs is checked with it.
std::vector<Framework> inspect_frameworks(const Site& site, const text::Strings& modules);

// Imports the module into the model, if it is installed.
Framework model_import_of(ProcessModel& process, const FrameworkKind& kind);
// The same for PyTorch, where a package imports it if it can. Its faults are not that package's.
void import_torch_first(ProcessModel& process);

}  // namespace gpuvet
