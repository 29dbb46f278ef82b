#pragma once

#include <cstring>

#include "kernels/backends/cpu/micro/basics.h"

namespace gpuvet::micro {

// Copies blocks of A and B into the order in which Tiles reads them.
template <class Isa>
class Packing {
 public:
  static void pack_a(const InputBlock& from, float* to) {
    from.transposed ? transpose_a(from, to) : copy_a(from, to);
  }

  static void pack_b(const InputBlock& from, float* to) {
    from.transposed ? transpose_b(from, to) : copy_b(from, to);
  }

 private:
  using Vector = typename Isa::Vector;
  using Base = Basics<Isa>;
  static constexpr Index height = Isa::rows;
  static constexpr Index lanes = Isa::lanes;
  static constexpr Index width = Isa::vectors * lanes;
  static_assert(run_length == quad);

  static Index packed_row(Index row, Index depth) {
    return row / height * height * Base::padded(depth) + row % height * run_length;
  }

  // For the edges: the rows from `top` and the terms from `first`, one element at a time.
  static void finish_a(const InputBlock& from, float* to, Index top, Index bottom, Index first) {
    for (Index term = first; term < from.columns; ++term) {
      float* const target = to + (term - term % run_length) * height + term % run_length;
      for (Index row = top; row < bottom; ++row) {
        target[packed_row(row, from.columns)] = *Base::at(from, row, term);
      }
    }
  }

  GPUVET_FLATTEN static void copy_a(const InputBlock& from, float* to) {
    const Index stride = from.stride;
    const Index depth = from.columns;
    const Index whole_rows = from.rows / height * height;
    const Index whole_depth = depth / run_length * run_length;
    for (Index top = 0; top < whole_rows; top += height) {
      const float* const source = from.start + top * stride;
      float* const target = to + top * Base::padded(depth);
      for (Index at = 0; at < whole_depth; at += run_length) {
        unrolled<height>([&](Index row) {
          if (at % line == 0) Base::prefetch(source, (height + row) * stride + at);
          std::memcpy(target + at * height + row * run_length, source + row * stride + at,
                      run_length * sizeof(float));
        });
      }
      finish_a(from, to, top, top + height, whole_depth);
    }
    finish_a(from, to, whole_rows, from.rows, 0);
  }

  // Turns 4 terms of `line` rows into one run for each row.
  static void transpose_runs(const float* source, Index stride, float* to,
                             const Index (&rows)[line]) {
    unrolled<line / quad>([&](Index part) {
      __m128 runs[quad];
      unrolled<quad>([&](Index term) {
        if (part == 0) Base::prefetch(source, term * stride + 2 * line);
        runs[term] = _mm_loadu_ps(source + term * stride + part * quad);
      });
      _MM_TRANSPOSE4_PS(runs[0], runs[1], runs[2], runs[3]);
      unrolled<quad>([&](Index row) { _mm_storeu_ps(to + rows[part * quad + row], runs[row]); });
    });
  }

  GPUVET_FLATTEN static void transpose_a(const InputBlock& from, float* to) {
    constexpr Index batch = 16;  // Stored rows that are read side by side.
    const auto [start, stride, rows, depth, transposed] = from;
    const Index whole_rows = rows / line * line;
    const Index whole_depth = depth / run_length * run_length;
    for (Index first = 0; first < whole_depth; first += batch) {
      const Index last = Base::least(first + batch, whole_depth);
      for (Index top = 0; top < whole_rows; top += line) {
        Index targets[line];
        for (Index row = 0; row < line; ++row) targets[row] = packed_row(top + row, depth);
        for (Index term = first; term < last; term += run_length) {
          transpose_runs(start + term * stride + top, stride, to + term * height, targets);
        }
      }
    }
    finish_a(from, to, 0, whole_rows, whole_depth);
    finish_a(from, to, whole_rows, rows, 0);
  }

  // For the edges: one vector's columns from `left` and its terms from `first`.
  static void finish_b(const InputBlock& from, float* to, Index left, Index first) {
    const Index columns = Base::least(lanes, from.columns - left);
    float* const panel = to + left / width * width * from.rows + left % width;
    for (Index term = first; term < from.rows; ++term) {
      float* const target = panel + term * width;
      Isa::store(target, Isa::zero());
      for (Index at = 0; at < columns; ++at) target[at] = *Base::at(from, term, left + at);
    }
  }

  GPUVET_FLATTEN static void copy_b(const InputBlock& from, float* to) {
    constexpr Index batch = 4;  // Rows that are read side by side.
    const auto [start, stride, depth, columns, transposed] = from;
    const Index whole = columns / width * width;
    for (Index top = 0; top < depth; top += batch) {
      const Index bottom = Base::least(top + batch, depth);
      for (Index left = 0; left < whole; left += width) {
        for (Index row = top; row < bottom; ++row) {
          const float* const source = start + row * stride + left;
          float* const target = to + left * depth + row * width;
          unrolled<Isa::vectors>([&](Index vector) {
            const Index at = vector * lanes;
            if (at % line == 0) Base::prefetch(source, 2 * batch * from.stride + at);
            Isa::store(target + at, Isa::load(source + at));
          });
        }
      }
    }
    Index left = whole;
    for (; left + lanes <= columns; left += lanes) {
      for (Index row = 0; row < depth; ++row) {
        Isa::store(to + whole * depth + row * width + left - whole,
                   Isa::load(start + row * stride + left));
      }
    }
    if (left < columns) finish_b(from, to, left, 0);
  }

  // Turns 4 terms of `lanes` stored rows into one vector for each term. The loads put every quad
  // in its place, so no shuffle crosses 128 bits.
  static void transpose_terms(const float* source, Index stride, float* target) {
    Vector in[quad];
    unrolled<quad>(
        [&](Index row) { in[row] = Isa::load_quads(source + row * stride, quad * stride); });
    const Vector low_even = Isa::zip_low(in[0], in[2]);
    const Vector low_odd = Isa::zip_low(in[1], in[3]);
    const Vector high_even = Isa::zip_high(in[0], in[2]);
    const Vector high_odd = Isa::zip_high(in[1], in[3]);
    Isa::store(target, Isa::zip_low(low_even, low_odd));
    Isa::store(target + width, Isa::zip_high(low_even, low_odd));
    Isa::store(target + 2 * width, Isa::zip_low(high_even, high_odd));
    Isa::store(target + 3 * width, Isa::zip_high(high_even, high_odd));
  }

  GPUVET_FLATTEN static void transpose_b(const InputBlock& from, float* to) {
    const auto [start, stride, depth, columns, transposed] = from;
    const Index whole_depth = depth / quad * quad;
    Index left = 0;
    for (; left + lanes <= columns; left += lanes) {
      const float* const source = start + left * stride;
      float* const target = to + left / width * width * depth + left % width;
      for (Index term = 0; term < whole_depth; term += quad) {
        for (Index row = lanes; term % line == 0 && row < 2 * lanes; ++row) {
          Base::prefetch_to_level_2(source, row * stride + term);
        }
        transpose_terms(source + term, stride, target + term * width);
      }
      finish_b(from, to, left, whole_depth);
    }
    if (left < columns) finish_b(from, to, left, 0);
  }
};

}  // namespace gpuvet::micro
