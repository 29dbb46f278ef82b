#pragma once

#include <string>

#include "catalog/words.h"
#include "core/facts/library.h"
#include "core/facts/python.h"

// The lines of evidence that many rules share.
namespace gpuvet::evidence {

Words found(const Words& what);
Words needed(const Words& what);
Words location(const std::string& folder);
Words interpreter(const PythonEnvironment& python);
Words not_used(const OtherCopy& copy);
// Of a file that `package` installed.
Words missing(const std::string& file, const std::string& package);

}  // namespace gpuvet::evidence
