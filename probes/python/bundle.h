#pragma once

#include <optional>
#include <string>

#include "core/facts/python.h"
#include "probes/python/interpreter.h"

// A program that PyInstaller made into one folder. Its Python sources are packed into the program,
// so only its native files can be judged.
namespace gpuvet {

// The program of the bundle that is `folder`, if that is one.
std::optional<std::string> bundle_program_in(const Host& host, const std::string& folder);

// Its `prefix` is the folder of its libraries. Nothing for any other program.
std::optional<PythonEnvironment> read_bundle(const Host& host, const Interpreter& program);

}  // namespace gpuvet
