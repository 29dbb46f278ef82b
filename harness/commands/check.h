#pragma once

#include "core/base/result.h"
#include "core/record/record.h"
#include "harness/cli/options.h"
#include "platform/host.h"
#include "probes/machine/assumptions.h"

namespace gpuvet {

// The options of `check`, checked.
struct CheckChoices {
  text::Strings modules;
  Assumptions assumed;
};

Result<CheckChoices> read_check_choices(const Options& options);

// Finishes a record from start_record. Without an environment, it takes the active one.
Result<Record> check_environment(const Host& host, const Options& options,
                                 const CheckChoices& choices, Record record);

}  // namespace gpuvet
