#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/facts/python.h"
#include "platform/host.h"

namespace gpuvet {

// sys.path as start-up and the site module build it, without the script's own folder. Lines of a
// .pth file that run code are passed over. `with_base_sites` is false in an isolated venv.
std::vector<SearchFolder> search_path(const Host& host, const PythonEnvironment& python,
                                      const std::string& standard_library, bool with_base_sites);

// The folders and .py files that `import module` could mean; the first is the one it gets.
text::Strings locate_module(const Host& host, const PythonEnvironment& python,
                            const std::string& module);

// The file names that this Python accepts for an extension module, in the order it tries them.
text::Strings extension_file_names(const PythonEnvironment& python, const std::string& name);

// The source of each import hook that setuptools' editable installs left in these folders.
text::Strings editable_finders(const Host& host, const std::vector<SearchFolder>& folders);
// The path, without a suffix, to which those hooks send a top-level module; empty if they do not.
std::string editable_target(const PythonEnvironment& python, const std::string& module);

}  // namespace gpuvet
