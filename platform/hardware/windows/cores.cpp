#include <algorithm>
#include <bit>

#include "platform/hardware/cpu.h"
#include "platform/windows/win32.h"

namespace gpuvet {

CoreCounts count_cores() {
  const int logical =
      std::max(1, static_cast<int>(::GetActiveProcessorCount(ALL_PROCESSOR_GROUPS)));
  DWORD_PTR allowed = 0;
  DWORD_PTR present = 0;
  ::GetProcessAffinityMask(::GetCurrentProcess(), &allowed, &present);
  // The mask is empty for a process that spans processor groups.
  return {logical, allowed == 0 ? logical : std::popcount(allowed)};
}

}  // namespace gpuvet
