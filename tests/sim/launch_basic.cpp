// The kernels of basic.cu. Small launches run their source. Large ones would take the host too
// long, and their outcome is worked out instead.

#include <algorithm>
#include <array>

#include "tests/sim/context.h"
#include "tests/sim/launch.h"
#include "tests/sim/settings.h"

using namespace gpuvet::sim;

#include "kernels/backends/cuda/basic.cu"  // NOLINT(bugprone-suspicious-include)

namespace gpuvet::sim {
namespace {

using namespace cuda_basic;

constexpr std::size_t least_deferred_bytes = std::size_t{16} << 20;

template <class Kernel>
void run_without_barriers(unsigned blocks, const Kernel& kernel) {
  for (blockIdx.x = 0; blockIdx.x < blocks; ++blockIdx.x) {
    for (threadIdx.x = 0; threadIdx.x < block_threads; ++threadIdx.x) kernel();
  }
}

// A parameter that points at device memory.
class Buffer {
 public:
  Buffer(const Launch& launch, int index, std::size_t bytes)
      : memory_(&current_context().memory),
        address_(launch.parameter<Address>(index)),
        bytes_(bytes) {
    require(launch.threads == block_threads, "a block of another size than the kernel's");
    block();
  }

  DeviceMemory::Block& block() const { return memory_->block_of(address_, bytes_); }
  bool may_defer() const { return bytes_ >= least_deferred_bytes && bytes_ == block().bytes; }
  std::byte* end() const { return as<std::byte>() + bytes_; }

  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(memory_->resolve(address_, bytes_));
  }

  // Of reading or writing it once. What does not fit in the card lies across the bus.
  double seconds() const {
    const bool spilled = block().depth > size_setting("RESIDENT_MIB", memory_bytes());
    const int gbps = spilled ? number_setting("PCIE_GBPS", "12") : number_setting("GBPS", "450");
    return static_cast<double>(bytes_) / gbps / 1e9;
  }

 private:
  DeviceMemory* memory_;
  Address address_;
  std::size_t bytes_;
};

Buffer words_of(const Launch& launch) {
  const std::size_t bytes = launch.parameter<unsigned>(1) * sizeof(Word);
  require(std::size_t{launch.blocks} * pattern_block_bytes >= bytes, "a grid that misses words");
  return {launch, 0, bytes};
}

void enqueue_fma(const Launch& launch) {
  const std::size_t threads = std::size_t{launch.blocks} * block_threads;
  const Buffer sums(launch, 0, threads * sizeof(float));
  const auto factor = launch.parameter<float>(1);
  const auto addend = launch.parameter<float>(2);
  const int rounds = launch.parameter<int>(3);
  require(factor == 1, "a factor that is not simulated");
  const auto compute = [=, blocks = launch.blocks] {
    auto* const out = sums.as<float>();
    const int run = std::min(rounds, 1);
    // Every block gives the same, and every further round adds as much as the first.
    run_without_barriers(std::min(blocks, 2U), [=] { gpuvet_fma(out, factor, addend, run); });
    for (std::size_t at = std::size_t{2} * block_threads; at < threads; ++at) {
      out[at] = out[at % block_threads];
    }
    const float rest = addend * static_cast<float>((rounds - run) * fma_round_steps * fma_chains);
    for (std::size_t at = 0; at < threads; ++at) out[at] += rest;
  };
  const double flops = 2.0 * fma_chains * fma_round_steps * rounds * static_cast<double>(threads);
  current_context().enqueue_job({.place = "roof",
                                 .seconds = flops / number_setting("GFLOPS", "10000") / 1e9,
                                 .compute = compute,
                                 .end_of_result = [=] { return sums.end(); }});
}

void enqueue_copy(const Launch& launch) {
  const std::size_t bytes = std::size_t{launch.blocks} * copy_block_bytes;
  const Buffer from(launch, 0, bytes);
  const Buffer to(launch, 1, bytes);
  const auto compute = [=, blocks = launch.blocks] {
    if (from.may_defer() && to.may_defer() && from.block().deferred) {
      to.block().deferred = from.block().deferred;
      return;
    }
    run_without_barriers(blocks, [source = from.as<Vector>(), target = to.as<Vector>()] {
      gpuvet_copy(source, target);
    });
  };
  current_context().enqueue_job({.place = "copy",
                                 .seconds = from.seconds() + to.seconds(),
                                 .compute = compute,
                                 .end_of_result = [=] { return to.end(); }});
}

void enqueue_fill(const Launch& launch) {
  const Buffer words = words_of(launch);
  const auto seed = launch.parameter<Word>(2);
  const auto write = [=, blocks = launch.blocks,
                      count = launch.parameter<unsigned>(1)](std::byte* to) {
    run_without_barriers(blocks, [=] { gpuvet_fill(reinterpret_cast<Word*>(to), count, seed); });
  };
  const auto compute = [=] {
    words.block().holds_pattern = true;
    if (words.may_defer()) {
      words.block().deferred = Deferred{seed, write};
    } else {
      write(words.as<std::byte>());
    }
    if (words.block().depth > size_setting("SOUND_MIB", SIZE_MAX)) words.end()[-1] ^= std::byte{1};
  };
  current_context().enqueue_job(
      {.place = "pattern", .seconds = words.seconds(), .compute = compute, .end_of_result = [=] {
         return words.end();
       }});
}

void enqueue_check(const Launch& launch) {
  const Buffer words = words_of(launch);
  const Buffer report(launch, 3, sizeof(CheckReport));
  const auto seed = launch.parameter<Word>(2);
  const auto compute = [=, blocks = launch.blocks, count = launch.parameter<unsigned>(1)] {
    auto* const answer = report.as<CheckReport>();
    const auto& deferred = words.block().deferred;
    if (words.may_defer() && deferred && deferred->seed == seed) {
      answer->seed = seed;
      return;
    }
    run_without_barriers(blocks,
                         [=, read = words.as<Word>()] { gpuvet_check(read, count, seed, answer); });
  };
  current_context().enqueue_job(
      {.place = "check", .seconds = words.seconds(), .compute = compute, .end_of_result = [=] {
         return report.end();
       }});
}

}  // namespace

std::span<CUfunc_st> basic_kernels() {
  static std::array<CUfunc_st, 4> kernels{{{"gpuvet_fma", enqueue_fma},
                                           {"gpuvet_copy", enqueue_copy},
                                           {"gpuvet_fill", enqueue_fill},
                                           {"gpuvet_check", enqueue_check}}};
  return kernels;
}

}  // namespace gpuvet::sim
