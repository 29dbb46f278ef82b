#include "platform/hardware/other_programs.h"

#include <ctime>

#include "platform/hardware/pinning.h"
#include "platform/host.h"
#include "platform/linux/proc_files.h"

namespace gpuvet {

std::optional<double> cpu_seconds_of_others() {
  const auto table = real_host().read("/proc/stat");
  if (!table) return std::nullopt;
  return busy_seconds_in_stat(*table, allowed_cores()) -
         static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

}  // namespace gpuvet
