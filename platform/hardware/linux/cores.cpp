#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "platform/hardware/cpu.h"

namespace gpuvet {

CoreCounts count_cores() {
  const int logical = std::max(1, static_cast<int>(::sysconf(_SC_NPROCESSORS_ONLN)));
  std::array<cpu_set_t, 8> mask{};  // One cpu_set_t holds only 1024 cores.
  if (::sched_getaffinity(0, sizeof mask, mask.data()) != 0) return {logical, logical};
  return {logical, CPU_COUNT_S(sizeof mask, mask.data())};
}

}  // namespace gpuvet
