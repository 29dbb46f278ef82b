#include "platform/hardware/resident_memory.h"

#include <unistd.h>

#include <fstream>

namespace gpuvet {

std::uint64_t own_resident_bytes() {
  std::uint64_t mapped_pages = 0;
  std::uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * ::sysconf(_SC_PAGESIZE);
}

}  // namespace gpuvet
