#pragma once

#include <string>

#include "probes/site.h"

// Where any module lies, and which package it belongs to.
namespace gpuvet {

// "torch" of "torch.nn".
std::string top_module(const std::string& module);

// The folder, .py file or extension module that is `name` in `folder`; empty if there is none.
std::string module_in(const Site& site, const std::string& folder, const std::string& name);

// What `import module` gets; empty if there is nothing. The name may have dots. For a module in an
// archive, or one that meson builds on import, this is the archive or the hook.
std::string locate_any_module(const Site& site, const std::string& module);

// Those that CPython compiles into the interpreter, or that its common builds do.
bool is_built_in(const std::string& module);

// The modules that a package installs, the main one first.
text::Strings modules_of(const Site& site, const Package& package);

// The main module of a distribution such as "opencv-python"; empty if it is not installed.
std::string module_of_distribution(const Site& site, const std::string& distribution);

// The package that installed a module's file or folder, or null.
const Package* package_of_file(const Site& site, const std::string& file);

}  // namespace gpuvet
