#pragma once

// What basic.cu and the code that launches it agree on.
namespace gpuvet::cuda_basic {

constexpr unsigned block_threads = 256;

// In each round, a thread of gpuvet_fma advances each of its chains by so many steps.
constexpr int fma_chains = 8;
constexpr int fma_round_steps = 32;
// The sum of a thread's chains stays exact up to here.
constexpr int fma_max_rounds = 1 << 15;

// The bytes that one block copies, and that one block fills or checks.
constexpr unsigned copy_block_bytes = block_threads * 4 * 16;
constexpr unsigned pattern_block_bytes = block_threads * 16 * 8;

// Odd, so that the words of a pattern do not repeat.
constexpr unsigned long long pattern_step = 0x9e3779b97f4a7c15;

struct CheckReport {
  unsigned long long wrong_word;  // The index of one, if there is any.
  unsigned long long seed;        // Shows that the kernel ran.
};

}  // namespace gpuvet::cuda_basic
