#pragma once

#include <string_view>

#include "core/base/result.h"
#include "core/facts/driver.h"

namespace gpuvet {

// Starts each of the driver's libraries that has a path, each in a worker of its own, and fills
// in its `answer`. What was learnt before a hang or a crash is kept. No context is created.
void query_driver(Driver& driver, double timeout_seconds);

// The workers. The request is the library's path.
Status cuda_driver_worker(std::string_view path);
Status nvml_worker(std::string_view path);

}  // namespace gpuvet
