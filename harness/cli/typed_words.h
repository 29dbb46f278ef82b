#pragma once

#include "harness/cli/options.h"
#include "platform/host.h"

namespace gpuvet {

// The options as they were meant, without what a shell, Explorer or an input method left in them.
Options as_meant(const Host& host, Options options);

}  // namespace gpuvet
