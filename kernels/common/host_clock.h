#pragma once

#include <chrono>
#include <functional>

#include "core/base/result.h"

namespace gpuvet {

// Starts when it is made.
class HostClock {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

// The seconds that `repeats` calls take.
inline Result<double> time_on_host(int repeats, const std::function<Status()>& work) {
  const HostClock watch;
  for (int done = 0; done < repeats; ++done) {
    if (const Status status = work(); !status) return status.error();
  }
  return watch.seconds();
}

}  // namespace gpuvet
