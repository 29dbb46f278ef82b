#pragma once

#include <vector>

#include "core/facts/machine.h"
#include "platform/host.h"

namespace gpuvet {

// The CUDA toolkits that variables, PATH and the usual folders lead to, each once.
std::vector<Toolkit> find_toolkits(const Host& host);

// Where a toolkit may keep its libraries, on either system.
text::Strings library_folders_of(const Toolkit& toolkit);

// The number in `#define macro 123`.
std::optional<int> defined_number(std::string_view header, std::string_view macro);

// As the cuda.h below `folder` states it.
std::optional<Version> toolkit_version(const Host& host, const std::string& folder);

}  // namespace gpuvet
