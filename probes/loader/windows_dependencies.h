#pragma once

#include <optional>
#include <string>

#include "core/base/result.h"
#include "core/facts/library.h"
#include "probes/site.h"

namespace gpuvet {

// By its first bytes; or, so that a damaged one is judged as what it should be, by its name.
bool is_windows_binary(const Site& site, const std::string& file);

// The nearest Windows Python above `file`, an installation or a venv, that can be read.
std::optional<PythonEnvironment> windows_python_around(const Host& host, const std::string& file);

// predict_dependencies for a Windows file. An Error says what is wrong with the file itself.
Result<LoadPrediction> predict_windows_dependencies(const Site& site, const std::string& file);

}  // namespace gpuvet
