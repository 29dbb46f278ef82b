#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "kernels/backends/cpu/builtin/sgemm.h"
#include "kernels/common/random.h"

namespace gpuvet {

// Compares every element with a plain loop, on small integers, which nothing rounds. The matrices
// are unaligned, and NaN surrounds them, so a stray read spoils C and a stray write is seen.
inline testing::AssertionResult multiplies_exactly(Sgemm& sgemm, const GemmShape& shape) {
  constexpr std::int64_t margin = 67;
  const auto [m, n, k, transpose_a, transpose_b] = shape;
  std::vector<float> memory(m * k + k * n + m * n + 4 * margin,
                            std::numeric_limits<float>::quiet_NaN());
  float* const a = memory.data() + margin;
  float* const b = a + m * k + margin;
  float* const c = b + k * n + margin;
  RandomBits random(m * n + k);
  const auto next = [&] { return static_cast<float>(random.next_signed(1, 9)); };
  std::generate_n(a, m * k, next);
  std::generate_n(b, k * n, next);

  if (!sgemm.multiply({shape, {a, a + m * k}, {b, b + k * n}, {c, c + m * n}})) {
    return testing::AssertionFailure() << "no workspace";
  }
  for (std::int64_t at = 0; at < m * n; ++at) {
    float sum = 0;
    const float* const row = a + at / n * (transpose_a ? 1 : k);
    const float* const column = b + at % n * (transpose_b ? k : 1);
    for (std::int64_t term = 0; term < k; ++term) {
      sum += row[term * (transpose_a ? m : 1)] * column[term * (transpose_b ? 1 : n)];
    }
    if (c[at] != sum) return testing::AssertionFailure() << shape.str() << " is wrong at " << at;
  }
  if (std::ranges::count_if(memory, [](float value) { return std::isnan(value); }) != 4 * margin) {
    return testing::AssertionFailure() << shape.str() << " wrote outside C";
  }
  return testing::AssertionSuccess();
}

// Small blocks, so that small matrices cross every kind of edge.
inline Blocks tiny_blocks(const MicroKernel& kernel) {
  return {.rows = 3 * kernel.rows, .columns = kernel.columns, .depth = 16};
}

inline testing::AssertionResult multiplies_in_every_layout(Sgemm& sgemm, std::int64_t m,
                                                           std::int64_t n, std::int64_t k) {
  for (const int layout : {0, 1, 2, 3}) {
    auto result = multiplies_exactly(sgemm, {m, n, k, layout / 2 == 1, layout % 2 == 1});
    if (!result) return result << " as " << "NT"[layout / 2] << "NT"[layout % 2];
  }
  return testing::AssertionSuccess();
}

// Every tile that the kernel has, with A both in place and packed. No side is short enough for a
// skinny path.
inline void expect_every_tile_is_right(const MicroKernel& kernel) {
  Sgemm sgemm(kernel, tiny_blocks(kernel), 1);
  for (std::int64_t rows = 1; rows <= kernel.rows; ++rows) {
    for (std::int64_t columns = 1; columns <= kernel.columns; columns += columns % 4 == 0 ? 1 : 3) {
      const std::int64_t m = 4 * kernel.rows + rows;
      const std::int64_t n = kernel.columns + columns;
      ASSERT_TRUE(multiplies_exactly(sgemm, {m, n, 13 + rows}));
      ASSERT_TRUE(multiplies_exactly(
          sgemm, {m, 5 * kernel.columns + n, 13 + columns % 7, rows % 2 == 0, columns % 2 == 0}));
    }
  }
}

// A short A and a wide B, with whole and partial strips and panels, in one depth and in several.
// Only the first width has its panels packed.
inline void expect_wide_shapes_are_right(const MicroKernel& kernel) {
  for (const int threads : {1, 3}) {
    Sgemm sgemm(kernel, tiny_blocks(kernel), threads);
    for (std::int64_t extra = 0; extra <= kernel.rows + 1; ++extra) {
      const std::int64_t m = least_panel_strips * kernel.rows + extra;
      const std::int64_t k = std::array{67, 6, 1}[(extra + threads) % 3];
      ASSERT_TRUE(multiplies_exactly(sgemm, {m, 256, k}));
      ASSERT_TRUE(multiplies_exactly(sgemm, {m, 4 * m + 11 * extra + kernel.columns, k}));
    }
  }
}

// Each count of rows that is multiplied in quads, with every rest of terms and of columns.
inline void expect_quads_are_right(const MicroKernel& kernel) {
  Sgemm sgemm(kernel, tiny_blocks(kernel), 2);
  for (std::int64_t few = kernel.rows + 1; few <= kernel.quad_rows; ++few) {
    const std::int64_t k = few * (2 * kernel.lanes + 1);
    ASSERT_TRUE(multiplies_in_every_layout(sgemm, few, few + 21, k));
    ASSERT_TRUE(multiplies_in_every_layout(sgemm, few + 9, few, k));
  }
  // More terms than the scratch memory holds, with less than a quad after them, and with more.
  for (const std::int64_t rest : {3, 22}) {
    const std::int64_t k = quad_scratch_floats / kernel.quad_rows + rest;
    ASSERT_TRUE(multiplies_exactly(sgemm, {kernel.quad_rows, 19, k, false, true}));
  }
}

// Each count of rows or columns up to the first that is not skinny, at depths on both sides of
// those at which the path changes.
inline void expect_skinny_shapes_are_right(const MicroKernel& kernel) {
  Sgemm sgemm(kernel, tiny_blocks(kernel), 1);
  for (std::int64_t few = 1; few <= max_stream_rows + 1; ++few) {
    for (const std::int64_t k : {few, 17 * std::min(few, kernel.rows) + few % 3}) {
      ASSERT_TRUE(multiplies_in_every_layout(sgemm, few, kernel.columns + 3 * few - 3, k));
      ASSERT_TRUE(multiplies_in_every_layout(sgemm, kernel.columns + few, few, k));
    }
  }
  // Several stretches of the streaming path, of which the last is narrower than a tile.
  const std::int64_t stretch = stream_scratch_floats / 8 / kernel.columns * kernel.columns;
  ASSERT_TRUE(multiplies_in_every_layout(sgemm, 8, 2 * stretch + 1, 9));
  ASSERT_TRUE(multiplies_in_every_layout(sgemm, 2 * stretch + 1, 8, 9));
}

inline void expect_random_shapes_are_right(const MicroKernel& kernel, int threads, int count) {
  Sgemm sgemm(kernel, tiny_blocks(kernel), threads);
  RandomBits random(threads);
  const auto side = [&](std::int64_t most) { return std::abs(random.next_signed(1, most)); };
  for (int round = 0; round < count; ++round) {
    const bool skinny = round % 3 == 0;
    GemmShape shape{side(skinny ? 9 : 90), side(200), side(skinny ? 900 : 130), round % 2 == 1,
                    round % 4 >= 2};
    if (side(2) == 1) std::swap(shape.m, shape.n);
    ASSERT_TRUE(multiplies_exactly(sgemm, shape)) << "in round " << round;
  }
}

}  // namespace gpuvet
