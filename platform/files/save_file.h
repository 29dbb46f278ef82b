#pragma once

#include <string>
#include <string_view>

#include "core/base/result.h"

namespace gpuvet {

// Replaces a file in one step: after a failure or a kill, an earlier file is still whole.
Status save_file(const std::string& path, std::string_view content);

}  // namespace gpuvet
