#pragma once

#include <optional>
#include <string>

#include "core/base/result.h"
#include "platform/host.h"

namespace gpuvet {

struct Interpreter {
  std::string path;
  std::string found_by;
};

// `path` is an interpreter, an environment's folder, or a program's name to look for on PATH.
Result<Interpreter> named_interpreter(const Host& host, const std::string& path);

// The one that `python` means in this terminal; nullopt where there is none. An Error says that
// there is one, but that it cannot be told without running it.
Result<std::optional<Interpreter>> active_interpreter(const Host& host);

// The first file of that name on PATH.
std::optional<std::string> find_program(const Host& host, const std::string& name);

}  // namespace gpuvet
