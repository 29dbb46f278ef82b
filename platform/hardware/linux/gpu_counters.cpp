#include "platform/hardware/gpu_counters.h"

namespace gpuvet {

Result<GpuCounterReader> open_gpu_counters(const std::string& /*library*/) {
  return Error{"only Windows has GPU counters"};
}

}  // namespace gpuvet
