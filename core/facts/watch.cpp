#include "core/facts/watch.h"

#include <array>

#include "core/base/lists.h"

namespace gpuvet {

bool Watch::failed() const {
  // HUP, INT, QUIT, PIPE and TERM by Linux's numbers, which a shell gives plus 128.
  constexpr std::array stops{1, 2, 3, 13, 15};
  constexpr auto windows_ctrl_c = static_cast<int>(0xC000013AU);
  if (stopped) return false;
  if (signal) return !has(stops, *signal);
  const int status = exit_status.value_or(0);
  const bool is_a_shells_stop = status > 128 && has(stops, status - 128);
  return status != 0 && status != windows_ctrl_c && !is_a_shells_stop;
}

}  // namespace gpuvet
