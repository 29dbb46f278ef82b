#pragma once

#include <string>
#include <vector>

#include "probes/packages/kind.h"

namespace gpuvet {

// A row of catalog/data/torch_extensions.txt.
struct TorchExtension {
  std::string module;
  std::string package;
  text::Strings native_modules;
  text::Strings also_imports;
  text::Strings traits;
};

// Null for a module that is not in the table.
const TorchExtension* torch_extension(const std::string& module);

std::vector<FrameworkKind> torch_extension_kinds();

// Sets `torch_fit` of a package that links to PyTorch, from its metadata and its version.
void read_torch_fit(const Site& site, const Framework& torch, Framework& extension);

// Sets the build and its CUDA version from what the native modules link to.
void read_extension_build(const Host& host, Framework& extension);

// The names of the libraries that an ELF or PE file links to.
text::Strings linked_libraries(const Host& host, const std::string& file);

// An extension has no path to PyTorch's libraries: it counts on PyTorch being imported first.
bool counts_on_torch(const Host& host, const std::string& file);
bool is_library_of_torch(const std::string& name);

}  // namespace gpuvet
