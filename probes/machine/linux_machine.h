#pragma once

#include "core/facts/machine.h"
#include "platform/host.h"

namespace gpuvet {

// Adds what /proc, /sys, /dev and /etc say. `machine.cpu` is already set.
void probe_linux_machine(const Host& host, Machine& machine);

}  // namespace gpuvet
