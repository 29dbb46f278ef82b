#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/facts/python.h"
#include "platform/host.h"
#include "probes/python/interpreter.h"

namespace gpuvet {

// Every Python on PATH or in a place where conda, pyenv, uv, virtualenvwrapper, pipenv or Poetry
// keeps them, and any application's own. The disk is not searched.
std::vector<Interpreter> all_interpreters(const Host& host, const Machine& machine);

struct JupyterKernel {
  std::string name;
  std::string interpreter;
};

// The Python kernels that a Jupyter started from `prefixes`, or from anywhere, would offer.
std::vector<JupyterKernel> jupyter_kernels(const Host& host, const text::Strings& prefixes);

// The interpreter that the script `pip` installs into.
std::optional<std::string> interpreter_of_script(const Host& host, const std::string& script);

// Whether two interpreters see the same packages. A venv and its base do not.
bool same_environment(const Host& host, const std::string& one, const std::string& other);

}  // namespace gpuvet
