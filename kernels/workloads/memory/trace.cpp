#include "kernels/workloads/memory/trace.h"

#include <algorithm>
#include <utility>

#include "kernels/common/random.h"

namespace gpuvet {
namespace {

class TraceBuilder {
 public:
  std::size_t allocate() {
    const std::size_t block = trace.block_bytes.size();
    trace.block_bytes.push_back(next_size());
    trace.calls.push_back({block, false});
    live_bytes_ += trace.block_bytes.back();
    trace.peak_bytes = std::max(trace.peak_bytes, live_bytes_);
    return block;
  }

  void free(std::size_t block) {
    trace.calls.push_back({block, true});
    live_bytes_ -= trace.block_bytes[block];
  }

  AllocationTrace trace;

 private:
  // Six in ten are below 64 KiB, three below 1 MiB, and one below 16 MiB.
  std::size_t next_size() {
    constexpr std::size_t granule = 512;
    const std::uint64_t kind = random_.next() % 10;
    const std::uint64_t octave =
        kind < 6 ? random_.next() % 7 : random_.next() % 4 + (kind < 9 ? 7 : 11);
    const std::size_t least = std::size_t{1} << octave;
    return (least + random_.next() % least) * granule;
  }

  RandomBits random_{1};
  std::uint64_t live_bytes_ = 0;
};

}  // namespace

AllocationTrace training_trace(std::int64_t steps, std::int64_t layers) {
  TraceBuilder builder;
  std::vector<std::size_t> gradients;
  const auto drop_gradients = [&] {
    for (const std::size_t block : std::exchange(gradients, {})) builder.free(block);
  };
  for (std::int64_t step = 0; step < steps; ++step) {
    std::vector<std::size_t> activations;
    for (std::int64_t layer = 0; layer < layers; ++layer) {
      const std::size_t workspace = builder.allocate();
      activations.push_back(builder.allocate());
      builder.free(workspace);
    }
    drop_gradients();
    for (; !activations.empty(); activations.pop_back()) {
      gradients.push_back(builder.allocate());
      builder.free(activations.back());
    }
  }
  builder.trace.training_calls = builder.trace.calls.size();
  drop_gradients();
  return std::move(builder.trace);
}

}  // namespace gpuvet
