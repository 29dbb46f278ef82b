#include "kernels/backends/cuda/peaks.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/lists.h"

namespace gpuvet::cuda {
namespace {

// FP32 lanes in a multiprocessor, as NVIDIA's CUDA samples count them. Zero if it is not known.
int known_lanes(int capability) {
  if (has(std::array{30, 32, 35, 37}, capability)) return 192;
  if (has(std::array{60, 70, 72, 75, 80}, capability)) return 64;
  constexpr std::array wide{50, 52, 53, 61, 62, 86, 87, 89, 90, 100, 101, 103, 110, 120, 121};
  return has(wide, capability) ? 128 : 0;
}

// The least multiple of 64 that explains the rate, on a GPU that may run a fifth above its clock.
int inferred_lanes(double busy_lanes) {
  return 64 * std::max(1, static_cast<int>(std::ceil(busy_lanes / 1.2 / 64)));
}

// Most cards boost past the clock that they report, and a rate that was reached is no peak.
double at_least(double peak, std::optional<double> measured, std::string& basis) {
  if (measured.value_or(0) <= peak) return peak;
  basis += fmt::format(", raised by {:.0f}% to the measured rate", 100 * (*measured / peak - 1));
  return *measured;
}

void derive_arithmetic(const PeakAttributes& gpu, Roof& roof) {
  const double lane_gflops = 2.0 * gpu.multiprocessors * gpu.clock_khz / 1e6;
  const int known = known_lanes(gpu.compute_capability);
  if (lane_gflops <= 0 || (known == 0 && !roof.fma_gflops)) {
    roof.basis += "the driver tells too little for an arithmetic peak";
    return;
  }
  const int lanes = known != 0 ? known : inferred_lanes(*roof.fma_gflops / lane_gflops);
  roof.basis +=
      fmt::format("{} SMs x {} lanes{} x 2 x {} MHz", gpu.multiprocessors, lanes,
                  known != 0 ? "" : " (inferred from the measured rate)", gpu.clock_khz / 1000);
  roof.peak_gflops = at_least(lanes * lane_gflops, roof.fma_gflops, roof.basis);
}

void derive_memory(const PeakAttributes& gpu, Roof& roof) {
  const double gbps = 2.0 * gpu.memory_clock_khz * gpu.bus_bits / 8 / 1e6;
  if (gbps <= 0) {
    roof.basis += "; the driver tells too little for a memory peak";
    return;
  }
  roof.basis += fmt::format("; {} bits x 2 x {} MHz", gpu.bus_bits, gpu.memory_clock_khz / 1000);
  roof.peak_gbps = at_least(gbps, roof.copy_gbps, roof.basis);
}

}  // namespace

void derive_peaks(const PeakAttributes& gpu, Roof& roof) {
  derive_arithmetic(gpu, roof);
  derive_memory(gpu, roof);
  if (gpu.f32_to_f64 > 0) roof.f64_share = 1.0 / gpu.f32_to_f64;
}

}  // namespace gpuvet::cuda
