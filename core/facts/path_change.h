#pragma once

#include <string>

#include "core/base/fields.h"

namespace gpuvet {

// A folder goes into or out of LD_LIBRARY_PATH, or PATH on Windows. `preload` sets LD_PRELOAD.
GPUVET_ENUM(PathAction, add_folder, drop_folder, add_dll_folder, preload, remove_file, link)

// What a fix does to the search for libraries, in a form that the model can try.
struct PathChange {
  PathAction action = PathAction::add_folder;
  std::string path;
  std::string target;  // Of a link.
  GPUVET_FIELDS(action, path, target)

  bool operator==(const PathChange&) const = default;
};

}  // namespace gpuvet
