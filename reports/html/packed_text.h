#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/base/result.h"

// Text as gzip in base64, which `base64 -d | gunzip` also reads.
namespace gpuvet::reports {

std::string packed(std::string_view text);

// It stops at `max_bytes`, so a small input cannot fill the memory.
Result<std::string> unpacked(std::string_view base64, std::size_t max_bytes);

}  // namespace gpuvet::reports
