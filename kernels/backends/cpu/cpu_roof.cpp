#include "kernels/backends/cpu/cpu_roof.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <numeric>
#include <vector>

#include "core/base/lists.h"
#include "core/base/text.h"
#include "kernels/common/host_clock.h"
#include "kernels/workloads/memory/allocator.h"
#include "kernels/workloads/memory/copy.h"
#include "platform/hardware/cpu.h"

namespace gpuvet {
namespace {

constexpr std::int64_t burst_steps = 1 << 15;  // About 0.1 ms.
constexpr double window_seconds = 0.01;
constexpr std::uint64_t copy_bytes = 128 * mebibyte;

// Every step adds exactly 1, so the result also proves how many were made.
bool burst_is_right(const FmaKernel& kernel, std::vector<float>& values) {
  std::iota(values.begin(), values.end(), 0.0F);
  kernel.run(values.data(), 1, 1, burst_steps);
  for (std::int64_t at = 0; at < kernel.width; ++at) {
    if (values[at] != static_cast<float>(at + burst_steps)) return false;
  }
  return true;
}

}  // namespace

const FmaKernel& widest_fma_kernel(const Cpu& cpu) {
  if (has(cpu.instructions, "avx512f")) return avx512_fma;
  return has(cpu.instructions, "avx2") && has(cpu.instructions, "fma") ? avx2_fma : portable_fma;
}

RoofResult<double> measure_fma(const FmaKernel& kernel, ThreadTeam& team, double seconds) {
  double best = 0;
  std::atomic<bool> right = true;
  const HostClock whole;
  do {
    // Threads work for equal times and not equal amounts, since cores may differ in speed.
    std::atomic<std::int64_t> bursts = 0;
    const HostClock window;
    team.run([&](int) {
      std::vector<float> values(kernel.width);
      do {
        if (!burst_is_right(kernel, values)) right = false;
        ++bursts;
      } while (window.seconds() < window_seconds);
    });
    const auto flops = static_cast<double>(2 * kernel.width * burst_steps * bursts);
    best = std::max(best, flops / window.seconds() / 1e9);
  } while (whole.seconds() < seconds);
  if (!right) return wrong_roof_kernel(kernel.title, "a sum is off");
  return best;
}

RoofResult<Roof> measure_cpu_roof(const BackendRequest& request, double seconds) {
  const Cpu cpu = detect_cpu();
  const FmaKernel& kernel = widest_fma_kernel(cpu);
  const auto team = std::make_shared<ThreadTeam>(request.threads);
  const auto gflops = measure_fma(kernel, *team, seconds / 2);
  if (!gflops) return {gflops.error(), gflops.fault};
  Roof roof{.device = Device::cpu,
            .device_name = cpu.name,
            .threads = team->size(),
            .fma_gflops = *gflops,
            .f64_share = 0.5,
            .basis = fmt::format("{} on {}; no peak is known for a CPU, so this roof stands for it",
                                 kernel.title, text::counted(team->size(), "thread"))};

  // A smaller copy would measure the cache.
  if (allowed_host_bytes(request) < 2 * copy_bytes) return roof;
  const auto copy = host_copy(copy_bytes, team);
  if (!copy) return roof;
  const auto gbps = measure_copy_gbps(**copy, copy_bytes, seconds / 3);
  if (!gbps) return {gbps.error(), gbps.fault};
  roof.copy_gbps = *gbps;
  return roof;
}

}  // namespace gpuvet
