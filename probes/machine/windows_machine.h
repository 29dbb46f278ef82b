#pragma once

#include "core/facts/machine.h"
#include "platform/host.h"

namespace gpuvet {

// The one that gpuvet was started from, as far as its quoting goes.
Shell users_shell(const Host& host);

// Fills os_name, kernel, shell, memory, adapters and `windows`. Of a Windows that is only a disk,
// it fills what the files tell.
void probe_windows_machine(const Host& host, Machine& machine);

}  // namespace gpuvet
