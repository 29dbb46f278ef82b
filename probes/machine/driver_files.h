#pragma once

#include "core/facts/driver.h"
#include "probes/site.h"

namespace gpuvet {

// Fills in which libcuda and NVML the environment's process would get, and what their files show.
void find_driver_files(const Site& site, Driver& driver);

}  // namespace gpuvet
