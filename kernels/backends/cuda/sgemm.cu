// C = A * B in FP32, for dense row-major matrices of any size.
//
// A block of 256 threads computes 128 x 128 elements, 8 x 8 to a thread, and walks along K in
// slices of 8. While it multiplies one slice from shared memory it fetches the next into registers,
// so there is one barrier for each slice.
//
// clang compiles this without the CUDA toolkit, nvcc compiles it in tests, and tests/sim runs it
// as plain C++. After a change, build the target update_sgemm_ptx.

#include "kernels/backends/cuda/sgemm_launch.h"

#if defined(__clang__) && defined(__CUDA__) && !defined(__global__)
#include <__clang_cuda_builtin_vars.h>
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(threads, blocks) __attribute__((launch_bounds(threads, blocks)))
#endif

namespace gpuvet::cuda_sgemm {

constexpr int slice = 8;
// Neighbouring blocks share this many rows of tiles, so that A and B stay in the L2 cache.
constexpr int band_tiles = 8;
// A thread's 8 x 8 elements are four squares of 4 x 4, this far apart. The lanes of a warp then
// read adjacent vectors of shared memory, without bank conflicts.
constexpr int row_gap = 16;
constexpr int column_gap = 32;

struct alignas(16) Four {
  float at[4];
};

// A is stored transposed. Its padding spreads the transposing stores over all banks.
struct Slice {
  Four a[slice][tile / 4 + 1];
  Four b[slice][tile / 4];
};

struct Position {
  int row;
  int column;
};

__device__ __forceinline__ int smaller(int x, int y) { return x < y ? x : y; }

// Four floats, of which the first `count` exist; the others read as zero.
template <bool aligned>
__device__ __forceinline__ Four load_four(const float* from, int count) {
  Four four{};
  if constexpr (aligned) {
    if (count > 0) four = *reinterpret_cast<const Four*>(from);
  } else {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (i < count) four.at[i] = from[i];
    }
  }
  return four;
}

template <bool aligned>
__device__ __forceinline__ void store_four(float* to, int count, const Four& four) {
  if constexpr (aligned) {
    if (count > 0) *reinterpret_cast<Four*>(to) = four;
  } else {
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      if (i < count) to[i] = four.at[i];
    }
  }
}

// The first element of this block's tile.
__device__ __forceinline__ Position tile_origin(int m, int n) {
  const unsigned tile_rows = static_cast<unsigned>(m + tile - 1) / tile;
  const unsigned band_blocks = static_cast<unsigned>(n + tile - 1) / tile * band_tiles;
  const int first_row = static_cast<int>(blockIdx.x / band_blocks) * band_tiles;
  const int in_band = static_cast<int>(blockIdx.x % band_blocks);
  const int rows = smaller(static_cast<int>(tile_rows) - first_row, band_tiles);
  return {(first_row + in_band % rows) * tile, in_band / rows * tile};
}

// The first element of this thread within the tile. A warp covers 32 x 64 elements, with its
// lanes in Z order, in which the hardware merges their vector reads.
__device__ __forceinline__ Position thread_origin() {
  const int warp = static_cast<int>(threadIdx.x / 32);
  const int lane = static_cast<int>(threadIdx.x % 32);
  return {warp / 2 * 32 + (lane / 16 * 2 + lane % 2) * 4, warp % 2 * 64 + lane / 2 % 8 * 4};
}

// Moves this thread's four floats of A, and its four of B, from global to shared memory.
template <bool aligned>
struct Fetcher {
  Position in_a;  // Within a slice.
  Position in_b;
  const float* a;
  const float* b;
  long long b_step;
  int b_count;
  Four from_a;
  Four from_b;

  __device__ __forceinline__ Fetcher(const float* matrix_a, const float* matrix_b, int m, int n,
                                     int k, Position origin) {
    const int thread = static_cast<int>(threadIdx.x);
    in_a = {thread / 2, thread % 2 * 4};
    in_b = {thread / 32, thread % 32 * 4};
    // Past the edge of C, a thread rereads the last row or vector, which needs no test in the
    // loop. Those products are never stored.
    const int row = smaller(origin.row + in_a.row, m - 1);
    const int column = smaller(origin.column + in_b.column, aligned ? n - 4 : n);
    a = matrix_a + static_cast<long long>(row) * k + in_a.column;
    b = matrix_b + static_cast<long long>(in_b.row) * n + column;
    b_step = static_cast<long long>(slice) * n;
    b_count = aligned ? 4 : n - column;
  }

  __device__ __forceinline__ void fetch(int k_left) {
    from_a = load_four<aligned>(a, k_left - in_a.column);
    from_b = load_four<aligned>(b, in_b.row < k_left ? b_count : 0);
    a += slice;
    b += b_step;
  }

  __device__ __forceinline__ void publish(Slice& to) const {
#pragma unroll
    for (int i = 0; i < 4; ++i) to.a[in_a.column + i][in_a.row / 4].at[in_a.row % 4] = from_a.at[i];
    to.b[in_b.row][in_b.column / 4] = from_b;
  }
};

// What a thread needs for one step along K.
struct Fragment {
  Four a[2];
  Four b[2];
};

__device__ __forceinline__ Fragment read_fragment(const Slice& from, int step, Position own) {
  const Four* a = &from.a[step][own.row / 4];
  const Four* b = &from.b[step][own.column / 4];
  return {{a[0], a[row_gap / 4]}, {b[0], b[column_gap / 4]}};
}

struct Sums {
  Four rows[8][2];

  __device__ __forceinline__ void add(const Fragment& fragment) {
#pragma unroll
    for (int i = 0; i < 8; ++i) {
#pragma unroll
      for (int j = 0; j < 8; ++j) {
        rows[i][j / 4].at[j % 4] += fragment.a[i / 4].at[i % 4] * fragment.b[j / 4].at[j % 4];
      }
    }
  }

  template <bool aligned>
  __device__ __forceinline__ void store(float* c, int m, int n, Position first) const {
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      const int row = first.row + i / 4 * row_gap + i % 4;
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        const int column = first.column + half * column_gap;
        store_four<aligned>(c + static_cast<long long>(row) * n + column, row < m ? n - column : 0,
                            rows[i][half]);
      }
    }
  }
};

template <bool aligned>
__device__ __forceinline__ void multiply(const float* a, const float* b, float* c, int m, int n,
                                         int k) {
  __shared__ Slice slices[2];
  const Position origin = tile_origin(m, n);
  const Position own = thread_origin();

  Fetcher<aligned> fetcher(a, b, m, n, k, origin);
  fetcher.fetch(k);
  Sums sums{};
  int current = 0;
#pragma unroll 1
  for (int k_left = k; k_left > 0; k_left -= slice) {
    fetcher.publish(slices[current]);
    // Placed before the barrier, the fetch cannot be scheduled late, so a whole slice of
    // arithmetic hides it. Past the end it yields zeros, which is cheaper than a branch.
    fetcher.fetch(k_left - slice);
    __syncthreads();
#pragma unroll
    for (int step = 0; step < slice; ++step) sums.add(read_fragment(slices[current], step, own));
    current ^= 1;
  }
  sums.store<aligned>(c, m, n, {origin.row + own.row, origin.column + own.column});
}

// Two blocks to a multiprocessor allow 128 registers for each thread.
// No __restrict__: it would let the assembler move the fetches past the barrier.
extern "C" __global__ void __launch_bounds__(block_threads, 2)
    gpuvet_sgemm_aligned(const float* a, const float* b, float* c, int m, int n, int k) {
  multiply<true>(a, b, c, m, n, k);
}

extern "C" __global__ void __launch_bounds__(block_threads, 2)
    gpuvet_sgemm_any(const float* a, const float* b, float* c, int m, int n, int k) {
  multiply<false>(a, b, c, m, n, k);
}

}  // namespace gpuvet::cuda_sgemm
