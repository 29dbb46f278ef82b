#pragma once

#include <optional>

#include "diagnosis/remedies/remedy.h"

namespace gpuvet {

// The oldest driver that runs this CUDA on one of the machine's GPUs.
std::optional<Version> driver_needed_for(const Machine& machine, const Version& cuda);

Remedy update_driver_to(const Version& floor);
// To that floor, where the tables have one.
Remedy update_driver_for(const Machine& machine, const Version& cuda);

}  // namespace gpuvet
