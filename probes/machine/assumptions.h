#pragma once

#include <optional>
#include <string>

#include "core/base/result.h"
#include "core/record/record.h"

// --gpu and --driver: would this work there?
namespace gpuvet {

struct Assumptions {
  std::optional<Gpu> gpu;
  std::optional<Version> driver;
};

// From the values of --gpu, --driver and --expect, as they were typed.
Result<Assumptions> read_assumptions(const std::optional<std::string>& gpu,
                                     const std::optional<std::string>& driver,
                                     const std::optional<std::string>& expect);

// Replaces what was detected. The record's files have been surveyed.
void assume(const Assumptions& assumed, Record& record);

}  // namespace gpuvet
