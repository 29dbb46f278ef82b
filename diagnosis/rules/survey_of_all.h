#pragma once

#include "core/base/result.h"
#include "core/record/record.h"

namespace gpuvet {

// Adds one environment's line, and its errors, to the record of `check --all`.
void summarise_environment(const Result<Record>& checked, EnvironmentSummary& environment,
                           Record& survey);

// Sets the verdict once every environment is in.
void conclude_survey(Record& survey);

}  // namespace gpuvet
