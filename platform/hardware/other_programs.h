#pragma once

#include <optional>

namespace gpuvet {

// The CPU seconds that other processes have used on the cores that this one may run on, from an
// arbitrary start. It is as coarse as the system's tick.
std::optional<double> cpu_seconds_of_others();

}  // namespace gpuvet
