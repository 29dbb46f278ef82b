#pragma once

#include <cstdint>

namespace gpuvet {

// Packed A keeps this many neighbours of a row together, so that packing only copies. A strip of
// `rows` rows is laid out as [depth / run_length][rows][run_length].
inline constexpr std::int64_t run_length = 4;

// `multiply_streams` takes at most this many rows of A, and uses this much scratch memory.
inline constexpr std::int64_t max_stream_rows = 16;
inline constexpr std::int64_t stream_scratch_floats = 8192;

// The scratch memory of `multiply_quads`, which should stay in L2.
inline constexpr std::int64_t quad_scratch_floats = 65536;

// `multiply_panels` needs one strip of A to pack B, and one for each term of a run to fetch it.
inline constexpr std::int64_t least_panel_strips = 1 + run_length;

// A piece of a matrix. It is stored row by row or, if transposed, column by column.
template <class Element>
struct MatrixBlock {
  Element* start;
  std::int64_t stride;
  std::int64_t rows;
  std::int64_t columns;
  bool transposed;
};
using InputBlock = MatrixBlock<const float>;
using OutputBlock = MatrixBlock<float>;

// C = A * B, each where the caller keeps it.
struct ProductView {
  InputBlock a;
  InputBlock b;
  OutputBlock c;
};

// C = A * B, or C += A * B, with B packed.
struct PackedProduct {
  const float* a;
  std::int64_t a_stride;  // Zero where A is packed.
  bool a_is_far;          // In place, and too large to be in the cache.
  float* b;
  // If not null, the first strip of A reads B's whole panels from here and packs them for the
  // others. That strip must then be whole, and neither B nor C transposed.
  const float* unpacked_b;
  std::int64_t b_stride;
  const float* later_b;  // The rows of the unpacked B that a tile fetches for later ones.
  OutputBlock c;
  std::int64_t depth;
  bool accumulate;
};

// The part of SGEMM that is compiled once for each instruction set.
struct MicroKernel {
  const char* title;
  std::int64_t rows;  // Of the tile of C that it holds in registers.
  std::int64_t columns;
  std::int64_t lanes;  // Floats in a vector.
  // Into strips of `rows` rows. Rows and depth are padded.
  void (*pack_a)(const InputBlock& from, float* to);
  // Into panels of `columns` columns, each row-major and padded with zeros.
  void (*pack_b)(const InputBlock& from, float* to);
  void (*multiply_tiles)(const PackedProduct& product);
  // For an A in place, of few strips but at least `least_panel_strips` whole ones, and an unpacked
  // B of whole panels. Its `b` is room for one panel.
  void (*multiply_panels)(const PackedProduct& product);
  // For an A of at most `rows` rows that is not transposed, and a B that is.
  void (*multiply_dots)(const ProductView& product);
  // For an A of few rows, and a B of at least `columns` columns that is not transposed.
  void (*multiply_streams)(const ProductView& product, float* scratch);
  // Like `multiply_dots`, for an A of at most `quad_rows` rows. Narrow kernels have none.
  std::int64_t quad_rows = 0;
  void (*multiply_quads)(const ProductView& product, float* scratch) = nullptr;
};

// Data and not functions, so that nothing of them runs on a CPU that lacks their instructions.
extern const MicroKernel avx512_kernel;
extern const MicroKernel avx2_kernel;
extern const MicroKernel portable_kernel;

}  // namespace gpuvet
