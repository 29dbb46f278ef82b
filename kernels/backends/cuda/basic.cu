// The kernels behind the roofs and the memory tests. None has a barrier.
//
// clang compiles this without the CUDA toolkit, nvcc compiles it in tests, and tests/sim runs it
// as plain C++. After a change, build the target update_basic_ptx.

#include "kernels/backends/cuda/basic_launch.h"

#if defined(__clang__) && defined(__CUDA__) && !defined(__global__)
#include <__clang_cuda_builtin_vars.h>
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __forceinline__ inline __attribute__((always_inline))
#endif

namespace gpuvet::cuda_basic {

using Word = unsigned long long;

struct alignas(16) Vector {
  unsigned x, y, z, w;
};

constexpr unsigned thread_vectors = copy_block_bytes / block_threads / sizeof(Vector);
constexpr unsigned thread_words = pattern_block_bytes / block_threads / sizeof(Word);

// A block takes a run of items, in which neighbouring threads take neighbouring ones.
__device__ __forceinline__ unsigned own_item(unsigned turn, unsigned turns) {
  return (blockIdx.x * turns + turn) * block_threads + threadIdx.x;
}

__device__ __forceinline__ Word pattern_at(Word seed, unsigned index) {
  const Word count = seed + index * pattern_step;
  return count ^ count >> 32;
}

// The chains of a thread start at its index in the block, and at the integers that follow it.
extern "C" __global__ void gpuvet_fma(float* sums, float factor, float addend, int rounds) {
  float chains[fma_chains];
#pragma unroll
  for (int i = 0; i < fma_chains; ++i) chains[i] = static_cast<float>(threadIdx.x + i);
#pragma unroll 1
  for (; rounds > 0; --rounds) {
#pragma unroll
    for (int step = 0; step < fma_round_steps; ++step) {
#pragma unroll
      for (float& chain : chains) chain = chain * factor + addend;
    }
  }
  float sum = 0;
#pragma unroll
  for (const float chain : chains) sum += chain;
  sums[own_item(0, 1)] = sum;
}

// Copies whole blocks. All loads come first, so that they are in flight together.
extern "C" __global__ void gpuvet_copy(const Vector* from, Vector* to) {
  Vector held[thread_vectors];
#pragma unroll
  for (unsigned turn = 0; turn < thread_vectors; ++turn) {
    const Vector& one = from[own_item(turn, thread_vectors)];
    held[turn] = {one.x, one.y, one.z, one.w};
  }
#pragma unroll
  for (unsigned turn = 0; turn < thread_vectors; ++turn) {
    Vector& one = to[own_item(turn, thread_vectors)];
    one.x = held[turn].x;
    one.y = held[turn].y;
    one.z = held[turn].z;
    one.w = held[turn].w;
  }
}

extern "C" __global__ void gpuvet_fill(Word* words, unsigned count, Word seed) {
#pragma unroll
  for (unsigned turn = 0; turn < thread_words; ++turn) {
    const unsigned index = own_item(turn, thread_words);
    if (index < count) words[index] = pattern_at(seed, index);
  }
}

// Threads that find a wrong word race to report it, and any of them may win.
extern "C" __global__ void gpuvet_check(const Word* words, unsigned count, Word seed,
                                        CheckReport* report) {
  unsigned wrong = count;
#pragma unroll
  for (unsigned turn = 0; turn < thread_words; ++turn) {
    // Past the end it reads the last word again, so that no branch holds up the loads.
    const unsigned own = own_item(turn, thread_words);
    const unsigned index = own < count ? own : count - 1;
    if (words[index] != pattern_at(seed, index)) wrong = index;
  }
  if (wrong < count) report->wrong_word = wrong;
  if (own_item(0, 1) == 0) report->seed = seed;
}

}  // namespace gpuvet::cuda_basic
