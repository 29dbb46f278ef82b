#pragma once

#include <cstddef>
#include <string>

#include "core/base/result.h"

namespace gpuvet {

// What is written to a FIFO, such as the shell's <(...), until soon after `limit` bytes. One that
// has no writer, and any other special file, is refused rather than waited for.
Result<std::string> read_named_pipe(const std::string& path, std::size_t limit);

}  // namespace gpuvet
