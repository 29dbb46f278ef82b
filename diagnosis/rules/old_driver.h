#pragma once

#include <optional>
#include <string>

#include "core/facts/machine.h"
#include "core/record/finding.h"

// A driver that is too old is one error with one floor, whatever it is too old for.
namespace gpuvet {

// The oldest driver that runs this CUDA on one of the machine's GPUs.
std::optional<Version> driver_needed_for(const Machine& machine, const Version& cuda);

std::string update_driver_to(const Version& floor);

// Folds the errors that a newer driver mends into the first of them, with the highest floor.
void merge_driver_floors(Findings& driver_findings, Findings& findings);

}  // namespace gpuvet
