#pragma once

#include <array>
#include <optional>
#include <string>
#include <utility>

#include "core/base/result.h"
#include "core/facts/search.h"
#include "platform/host.h"

namespace gpuvet {

struct Interpreter {
  std::string path;
  Discovery discovery = Discovery::none;
};

// The variables that an active environment sets to its folder.
inline constexpr std::array<std::pair<const char*, Discovery>, 2> environment_variables{
    {{"VIRTUAL_ENV", Discovery::virtual_env}, {"CONDA_PREFIX", Discovery::conda_prefix}}};

// `path` is an interpreter, an environment's folder, or a program's name to look for on PATH.
Result<Interpreter> named_interpreter(const Host& host, const std::string& path);

// The one that `python` means in this terminal; nullopt where there is none. An Error says that
// there is one, but that it cannot be told without running it.
Result<std::optional<Interpreter>> active_interpreter(const Host& host);

// The first file of that name on PATH.
std::optional<std::string> find_program(const Host& host, const std::string& name);

}  // namespace gpuvet
