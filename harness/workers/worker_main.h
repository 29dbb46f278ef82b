#pragma once

#include <string_view>

namespace gpuvet {

// Runs `gpuvet --worker NAME`, whose request is on stdin.
[[noreturn]] void worker_main(std::string_view name);

}  // namespace gpuvet
