#pragma once

#include "core/facts/machine.h"
#include "platform/host.h"

namespace gpuvet {

// Fills os_name, kernel, shell, memory, adapters and `windows`. Of a Windows that is only a disk,
// it fills what the files tell.
void probe_windows_machine(const Host& host, Machine& machine);

}  // namespace gpuvet
