#pragma once

#include "core/facts/machine.h"
#include "platform/host.h"

namespace gpuvet {

// Everything about the machine that files show, except the driver's libraries: which of those
// win depends on the Python environment. See driver_files.h.
Machine probe_machine(const Host& host, const Cpu& cpu);

}  // namespace gpuvet
