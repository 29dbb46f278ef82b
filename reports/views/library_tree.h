#pragma once

#include <cstddef>
#include <vector>

#include "core/facts/library.h"

namespace gpuvet::reports {

struct TreeEntry {
  const Library* library = nullptr;
  std::size_t depth = 0;
  bool is_last = false;  // Among its siblings.
  bool is_leaf = false;
};

// Each library once, below the file that first asked for it. The entries point into `libraries`.
std::vector<TreeEntry> library_tree(const std::vector<Library>& libraries);

}  // namespace gpuvet::reports
