#pragma once

#include <string>

#include "core/base/result.h"
#include "probes/site.h"

namespace gpuvet {

// The code of a .py file, or of a notebook's cells.
Result<std::string> script_code(std::string_view content);

struct ScriptImports {
  text::Strings sure;
  text::Strings tried;        // In a `try`, where they are installed.
  text::Strings conditional;  // In a function or a branch, where they are installed.
  text::Strings
      unlocated;  // Parts of installed packages that have no file, and may exist all the same.
};

// The modules that a script or notebook imports, in order, through the modules beside it too. The
// standard library is left out.
Result<ScriptImports> imports_of_script(const Site& site, const std::string& script);

}  // namespace gpuvet
