#include "platform/hardware/pinning.h"

#include <sched.h>

namespace gpuvet {

std::vector<int> allowed_cores() {
  std::vector<int> cores;
  cpu_set_t mask{};
  if (::sched_getaffinity(0, sizeof mask, &mask) != 0) return cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &mask)) cores.push_back(core);
  }
  return cores;
}

int current_core() { return ::sched_getcpu(); }

bool pin_to_core(int core) {
  cpu_set_t mask{};
  CPU_SET(core, &mask);
  return ::sched_setaffinity(0, sizeof mask, &mask) == 0;
}

}  // namespace gpuvet
