#pragma once

// What sgemm.cu and the code that launches it agree on.
namespace gpuvet::cuda_sgemm {

// A block computes one square tile of C. The grid is one-dimensional, with a block for each tile.
constexpr int tile = 128;
constexpr int block_threads = 256;

// gpuvet_sgemm_aligned needs N and K to be multiples of this.
constexpr int vector_width = 4;

// Indices within a row or column are ints, and may run up to a tile past its end.
constexpr int max_side = 0x7fffffff - tile;

}  // namespace gpuvet::cuda_sgemm
