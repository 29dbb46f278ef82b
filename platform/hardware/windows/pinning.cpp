#include "platform/hardware/pinning.h"

#include "platform/windows/win32.h"

namespace gpuvet {

std::vector<int> allowed_cores() {
  std::vector<int> cores;
  DWORD_PTR allowed = 0;
  DWORD_PTR present = 0;
  // A mask names only the cores of one processor group.
  if (::GetActiveProcessorGroupCount() != 1) return cores;
  ::GetProcessAffinityMask(::GetCurrentProcess(), &allowed, &present);
  for (int core = 0; allowed != 0; ++core, allowed >>= 1) {
    if ((allowed & 1) != 0) cores.push_back(core);
  }
  return cores;
}

int current_core() { return static_cast<int>(::GetCurrentProcessorNumber()); }

bool pin_to_core(int core) {
  return ::SetThreadAffinityMask(::GetCurrentThread(), DWORD_PTR{1} << core) != 0;
}

}  // namespace gpuvet
