#include "kernels/common/roof.h"

#include <algorithm>
#include <limits>

#include "kernels/backends/cpu/cpu_roof.h"
#include "kernels/backends/cuda/gpu_roof.h"
#include "kernels/common/host_clock.h"

namespace gpuvet {

RoofResult<Roof> measure_roof(Device device, const BackendRequest& request, double seconds) {
  return device == Device::gpu ? cuda::measure_gpu_roof(request, seconds)
                               : measure_cpu_roof(request, seconds);
}

RoofResult<double> measure_copy_gbps(Operation& copy, std::uint64_t bytes, double seconds) {
  if (const Status loaded = copy.load(Inputs::random, 1); !loaded) return loaded.error();
  // A fast device needs several copies to a sample, or else the launch would count.
  constexpr double min_sample = 1e-3;
  constexpr int max_repeats = 64;
  double best = std::numeric_limits<double>::infinity();
  const HostClock watch;
  int repeats = 1;
  for (int samples = 0; samples < 2 || watch.seconds() < seconds; ++samples) {
    const auto took = copy.run(repeats);
    if (!took) return took.error();
    best = std::min(best, *took / repeats);
    if (*took < min_sample && repeats < max_repeats) repeats *= 2;
  }
  const Verification verified = copy.verify();
  if (!verified) return verified.error();
  if (*verified) return wrong_roof_kernel("copy", (*verified)->detail);
  if (best <= 0) return Error{"the copy kernel took no measurable time"};
  return 2 * static_cast<double>(bytes) / best / 1e9;
}

RoofResult<double> wrong_roof_kernel(const std::string& kernel, const std::string& detail) {
  return {Error{"the " + kernel + " kernel is wrong: " + detail}, MeasurementFault::wrong_value};
}

}  // namespace gpuvet
