#include "platform/hardware/resident_memory.h"

#include <windows.h>
// After windows.h, which it needs.
#include <psapi.h>

namespace gpuvet {

std::uint64_t own_resident_bytes() {
  PROCESS_MEMORY_COUNTERS counters{};
  ::GetProcessMemoryInfo(::GetCurrentProcess(), &counters, sizeof counters);
  return counters.WorkingSetSize;
}

}  // namespace gpuvet
