#pragma once

#include <optional>
#include <string>

#include "core/base/result.h"
#include "core/facts/facts.h"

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

// Drops what was found of this machine's driver, as far as its `assumed_` members speak for it. The
// files have been surveyed.
void apply_assumptions(Facts& facts);

}  // namespace gpuvet
