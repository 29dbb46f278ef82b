#pragma once

#include <vector>

#include "core/facts/framework.h"
#include "probes/site.h"

namespace gpuvet {

// Sets what is wrong with each package before any loader comes into it: `unmet`, `lacking` and
// `foreign_library`.
void read_python_faults(const Site& site, std::vector<Framework>& packages);

// Whether a dotted module is not there. That can be said only where plain packages lead to its
// place, as code can make a module that has no file.
bool is_surely_absent(const Site& site, const std::string& module);

// What `file` imports of another installed package, and that one lacks. Nothing where `module`
// is of no installed package, or of the same one.
std::optional<LackingImport> lacking_import(const Site& site, const std::string& module,
                                            const std::string& member, const std::string& file);

}  // namespace gpuvet
