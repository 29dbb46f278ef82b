#pragma once

#include "core/record.h"
#include "core/result.h"
#include "harness/options.h"
#include "platform/host.h"
#include "probes/assumptions.h"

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
