#pragma once

#include "core/base/result.h"
#include "harness/cli/options.h"
#include "platform/host.h"

namespace gpuvet {

// Watches a job, reports on stderr, and ends gpuvet the way that the job ended. It returns only
// for bad usage.
Error run_watch(const Host& host, const Options& options);

}  // namespace gpuvet
