#pragma once

#include "kernels/backends/cpu/micro/basics.h"

namespace gpuvet::micro {

// Moves a tile from its copy, whose rows are a whole tile wide, into C.
template <class Isa>
class Delivery {
 public:
  GPUVET_FLATTEN static void deliver(const float* copy, const OutputBlock& given, bool accumulate) {
    const OutputBlock c = given;  // No store to C can change a copy.
    const Index turned = c.transposed && c.rows == height ? c.columns / quad * quad : 0;
    for (Index left = 0; left < turned; left += quad) {
      turn_columns(copy + left, c.start + left * c.stride, c.stride, accumulate);
    }
    const auto move = [&](float* to, const float* from, Index step, Index count) {
      for (Index at = 0; at < count; ++at) to[at] = from[at * step] + (accumulate ? to[at] : 0);
    };
    if (c.transposed) {
      for (Index at = turned; at < c.columns; ++at)
        move(c.start + at * c.stride, copy + at, width, c.rows);
    } else {
      for (Index at = 0; at < c.rows; ++at)
        move(c.start + at * c.stride, copy + at * width, 1, c.columns);
    }
  }

 private:
  static constexpr Index height = Isa::rows;
  static constexpr Index width = Isa::vectors * Isa::lanes;
  static_assert(height >= quad && height <= 2 * quad);

  static void load_columns(const float* from, __m128 (&columns)[quad]) {
    unrolled<quad>([&](Index row) { columns[row] = _mm_loadu_ps(from + row * width); });
    _MM_TRANSPOSE4_PS(columns[0], columns[1], columns[2], columns[3]);
  }

  // A column's first four rows and its last four overlap, so both are read before one is written.
  static void turn_columns(const float* from, float* to, Index stride, bool accumulate) {
    constexpr Index lower = height - quad;
    __m128 first[quad];
    __m128 last[quad];
    load_columns(from, first);
    load_columns(from + lower * width, last);
    unrolled<quad>([&](Index column) {
      float* const target = to + column * stride;
      if (accumulate) {
        first[column] = _mm_add_ps(first[column], _mm_loadu_ps(target));
        last[column] = _mm_add_ps(last[column], _mm_loadu_ps(target + lower));
      }
      _mm_storeu_ps(target, first[column]);
      _mm_storeu_ps(target + lower, last[column]);
    });
  }
};

}  // namespace gpuvet::micro
