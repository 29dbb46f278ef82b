#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace gpuvet {

// The calls that a training loop makes of an allocator. At the end nothing is left allocated.
struct AllocationTrace {
  struct Call {
    std::size_t block;
    bool frees;
  };
  std::vector<std::size_t> block_bytes;  // Each block is allocated once.
  std::vector<Call> calls;
  std::size_t training_calls = 0;  // After these, only the last gradients are live.
  std::uint64_t peak_bytes = 0;
};

// The same on every machine.
AllocationTrace training_trace(std::int64_t steps, std::int64_t layers);

}  // namespace gpuvet
