#pragma once

#include "core/base/result.h"
#include "core/record/record.h"
#include "harness/cli/options.h"
#include "platform/host.h"

namespace gpuvet {

// A record with the question of `check`, from its options.
Result<Record> start_check(const Host& host, Inquiry inquiry, const Options& options);

// Adds to the facts of start_check. Without an environment, it takes the active one.
Status gather_for_check(const Host& host, const Options& options, Facts& facts);

}  // namespace gpuvet
