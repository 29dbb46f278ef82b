#pragma once

#include "kernels/backends/cpu/micro/basics.h"

namespace gpuvet::micro {

// Few rows of A times a B that is not transposed. B is read once, in place and along its rows, and
// added into a stretch of C that stays in the cache.
template <class Isa>
class Streams {
 public:
  static void multiply(const ProductView& product, float* scratch) {
    const Index columns = product.b.columns;
    const Index most = stream_scratch_floats / product.a.rows / width * width;
    for (Index left = 0; left < columns; left += most) {
      multiply_stretch(product, left, Base::least(most, columns - left), scratch);
    }
  }

 private:
  using Vector = typename Isa::Vector;
  using Base = Basics<Isa>;
  static constexpr Index lanes = Isa::lanes;
  static constexpr Index vectors = Isa::vectors;
  static constexpr Index width = vectors * lanes;
  static constexpr Index batch = Isa::rows;  // Rows of B that the registers hold.

  // A last group of columns that would pass the edge overlaps the one before it instead.
  static Index group_start(const ProductView& product, Index left) {
    return Base::least(left, product.b.columns - width);
  }

  template <Index terms>
  static void add_group(const float* factors, Index rows, const float* b, Index stride,
                        float* sums) {
    Vector of_b[terms][vectors];
    unrolled<terms * vectors>([&](Index at) {
      of_b[at / vectors][at % vectors] =
          Isa::load(b + at / vectors * stride + at % vectors * lanes);
    });
    for (Index row = 0; row < rows; ++row, sums += width, factors += terms) {
      Vector sum[vectors];
      unrolled<vectors>([&](Index vector) { sum[vector] = Isa::load(sums + vector * lanes); });
      unrolled<terms>([&](Index term) {
        const Vector of_a = Isa::broadcast(factors + term);
        unrolled<vectors>([&](Index vector) {
          sum[vector] = Isa::multiply_add(of_a, of_b[term][vector], sum[vector]);
        });
        GPUVET_KEEP_ALIVE(of_a);
      });
      unrolled<vectors>([&](Index vector) { Isa::store(sums + vector * lanes, sum[vector]); });
    }
  }

  template <Index terms>
  GPUVET_FLATTEN static void add_terms(const ProductView& given, Index first, Index left,
                                       Index columns, float* sums) {
    const ProductView product = given;  // No store can change a copy.
    const Index rows = product.a.rows;
    float factors[max_stream_rows * terms];
    for (Index row = 0; row < rows; ++row) {
      unrolled<terms>([&](Index term) {
        factors[row * terms + term] = *Base::at(product.a, row, first + term);
      });
    }
    const float* const b = product.b.start + first * product.b.stride;
    const auto add_groups = [&](Index count) {
      for (Index done = 0; done < columns; done += width) {
        add_group<terms>(factors, count, b + group_start(product, left + done), product.b.stride,
                         sums + done * count);
      }
    };
    // With a constant, the compiler drops the loop over rows.
    rows == 1 ? add_groups(1) : add_groups(rows);
  }

  // `sums` is laid out as [columns / width][rows][width].
  static void multiply_stretch(const ProductView& product, Index left, Index columns, float* sums) {
    const Index rows = product.a.rows;
    const Index depth = product.a.columns;
    const Index floats = (columns + width - 1) / width * width * rows;
    for (Index at = 0; at < floats; at += lanes) Isa::store(sums + at, Isa::zero());
    Index term = 0;
    for (; term + batch <= depth; term += batch)
      add_terms<batch>(product, term, left, columns, sums);
    for (; term < depth; ++term) add_terms<1>(product, term, left, columns, sums);
    for (Index done = 0; done < columns; done += width) {
      for (Index row = 0; row < rows; ++row, sums += width) {
        deliver(sums, product.c, row, group_start(product, left + done));
      }
    }
  }

  static void deliver(const float* sums, const OutputBlock& c, Index row, Index left) {
    float* const target = Base::at(c, row, left);
    if (c.transposed) {
      for (Index at = 0; at < width; ++at) target[at * c.stride] = sums[at];
    } else {
      for (Index at = 0; at < width; at += lanes) Isa::store(target + at, Isa::load(sums + at));
    }
  }
};

}  // namespace gpuvet::micro
