#include "platform/hardware/other_programs.h"

#include "platform/hardware/cpu.h"
#include "platform/windows/win32.h"

namespace gpuvet {

std::optional<double> cpu_seconds_of_others() {
  // Windows gives these times only for all cores together.
  const CoreCounts cores = count_cores();
  FILETIME idle{};
  FILETIME kernel{};  // It includes the idle time.
  FILETIME user{};
  FILETIME own_kernel{};
  FILETIME own_user{};
  FILETIME unused{};
  if (cores.allowed != cores.logical || ::GetSystemTimes(&idle, &kernel, &user) == 0 ||
      ::GetProcessTimes(::GetCurrentProcess(), &unused, &unused, &own_kernel, &own_user) == 0) {
    return std::nullopt;
  }
  const auto seconds = [](FILETIME time) {
    return (time.dwHighDateTime * 0x1p32 + time.dwLowDateTime) / 1e7;
  };
  return seconds(kernel) + seconds(user) - seconds(idle) - seconds(own_kernel) - seconds(own_user);
}

}  // namespace gpuvet
