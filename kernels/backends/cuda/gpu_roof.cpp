#include "kernels/backends/cuda/gpu_roof.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <vector>

#include "kernels/backends/cuda/basic_kernels.h"
#include "kernels/backends/cuda/basic_launch.h"
#include "kernels/backends/cuda/peaks.h"
#include "kernels/common/host_clock.h"

namespace gpuvet::cuda {
namespace {

using namespace cuda_basic;

// Whole waves, whether a multiprocessor holds 4, 6 or 8 blocks at a time.
constexpr std::size_t blocks_per_multiprocessor = 24;
// A launch grows fourfold until it takes this long, so none takes much above 8 ms.
constexpr double min_launch_seconds = 2e-3;

// Every step adds exactly 1, so the sums also prove how many were made.
Verification check_sums(const BasicKernels& gpu, Region region, int rounds) {
  std::vector<float> sums(region.size() / sizeof(float));
  const Api& api = gpu.api();
  const Status fetched = api.call(api.copy_to_host, sums.data(), address_of(region), region.size());
  if (!fetched) return fetched.error();
  for (std::size_t thread = 0; thread < sums.size(); ++thread) {
    const int first_chain = static_cast<int>(thread % block_threads) + rounds * fma_round_steps;
    const int right = fma_chains * first_chain + fma_chains * (fma_chains - 1) / 2;
    if (sums[thread] != static_cast<float>(right)) {
      return std::optional(Mismatch{.detail = fmt::format("thread {} gave {}, and should give {}",
                                                          thread, sums[thread], right)});
    }
  }
  return std::optional<Mismatch>();
}

RoofResult<double> measure_fma(const BasicKernels& gpu, int multiprocessors, double seconds) {
  const std::size_t threads =
      std::max(multiprocessors, 1) * blocks_per_multiprocessor * block_threads;
  const auto buffer = gpu.context().allocate(threads * sizeof(float));
  if (!buffer) return buffer.error();
  const Region sums(buffer->get(), threads * sizeof(float));

  double best = 0;
  const HostClock watch;
  for (int rounds = 1;;) {
    const auto took = gpu.session().time(1, std::numeric_limits<std::uint64_t>::max(),
                                         [&] { return gpu.fma(sums, rounds); });
    if (!took) return took.error();
    const double flops = 2.0 * fma_chains * fma_round_steps * rounds * static_cast<double>(threads);
    const bool grows = *took < min_launch_seconds && 4 * rounds <= fma_max_rounds;
    if (!grows && *took > 0) best = std::max(best, flops / *took / 1e9);
    // The first launch may have waited for the kernel to load, and so is never the last.
    const bool last = !grows && rounds > 1 && watch.seconds() >= seconds;
    if (rounds == 1 || last) {
      const Verification checked = check_sums(gpu, sums, rounds);
      if (!checked) return checked.error();
      if (*checked) return wrong_roof_kernel("FMA", (*checked)->detail);
    }
    if (last) return best;
    if (grows || rounds == 1) rounds *= 4;
  }
}

PeakAttributes attributes_of(const Context& context) {
  const Version& capability = context.gpu().compute_capability;
  return {.compute_capability = 10 * capability.major() + capability.minor(),
          .multiprocessors = context.attribute(attribute_multiprocessors),
          .clock_khz = context.attribute(attribute_clock_khz),
          .memory_clock_khz = context.attribute(attribute_memory_clock_khz),
          .bus_bits = context.attribute(attribute_bus_bits),
          .f32_to_f64 = context.attribute(attribute_f32_to_f64)};
}

// Zero where the memory allowed is too small to outgrow the L2 cache.
std::uint64_t copy_bytes(const Context& context, const BackendRequest& request) {
  const std::uint64_t cache = context.attribute(attribute_l2_cache_bytes);
  const std::uint64_t least = std::clamp(2 * cache, 16 * mebibyte, 256 * mebibyte);
  const std::uint64_t wanted = std::clamp(4 * cache, 128 * mebibyte, 256 * mebibyte);
  const std::uint64_t bytes = std::min(wanted, allowed_bytes(context, request) / 2);
  return bytes < least ? 0 : bytes / mebibyte * mebibyte;
}

RoofResult<Roof> measure_on(const BasicKernels& gpu, const BackendRequest& request,
                            double seconds) {
  const PeakAttributes attributes = attributes_of(gpu.context());
  const auto gflops = measure_fma(gpu, attributes.multiprocessors, seconds * 2 / 3);
  if (!gflops) return {gflops.error(), gflops.fault};
  Roof roof{.device = Device::gpu,
            .device_index = request.device,
            .device_name = gpu.context().gpu().name,
            .simulated = gpu.api().simulated};
  if (*gflops > 0) roof.fma_gflops = *gflops;

  if (const std::uint64_t bytes = copy_bytes(gpu.context(), request); bytes > 0) {
    const auto copy = device_copy(gpu, bytes);
    if (!copy) return copy.error();
    const auto gbps = measure_copy_gbps(**copy, bytes, seconds / 3);
    if (!gbps) return {gbps.error(), gbps.fault};
    roof.copy_gbps = *gbps;
  }
  derive_peaks(attributes, roof);
  return roof;
}

}  // namespace

RoofResult<Roof> measure_gpu_roof(const BackendRequest& request, double seconds) {
  const auto gpu = BasicKernels::open(request);
  if (!gpu) return gpu.error();
  RoofResult<Roof> roof = measure_on(**gpu, request, seconds);
  if (!roof && (*gpu)->has_failed()) roof.fault = MeasurementFault::vendor_error;
  return roof;
}

}  // namespace gpuvet::cuda
