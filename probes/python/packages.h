#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/requirement.h"
#include "core/facts/python.h"
#include "platform/host.h"

namespace gpuvet {

// Python's distributions in search order, then conda's packages.
std::vector<Package> installed_packages(const Host& host, const PythonEnvironment& python);

// The native libraries and extension modules that a package lists, relative to its location.
text::Strings listed_libraries(const Host& host, const Package& package);

// Its Python sources and those.
text::Strings listed_modules(const Host& host, const Package& package);

// What follows each Requires-Dist of a distribution.
text::Strings requirement_lines(const Host& host, const Package& package);

// The requirements of a distribution that hold without an extra: "nvidia-cublas==13.4.3.11".
text::Strings requirements_of(const Host& host, const Package& package);

// Whether the file is named like one: libx.so, libx.so.1.2, x.dll or x.pyd.
bool is_library_name(std::string_view path);

}  // namespace gpuvet
