#pragma once

#include "kernels/backends/cpu/micro/basics.h"

namespace gpuvet::micro {

// Few rows of A times a transposed B, as dot products. B is read once, in place and in order.
template <class Isa>
class Dots {
 public:
  static void multiply(const ProductView& product) {
    [&]<Index... index>(std::integer_sequence<Index, index...>) {
      static constexpr void (*choices[])(const ProductView&) = {multiply_rows<index + 1>...};
      choices[product.a.rows - 1](product);
    }(std::make_integer_sequence<Index, Isa::rows>{});
  }

 private:
  using Vector = typename Isa::Vector;
  using Base = Basics<Isa>;
  static constexpr Index lanes = Isa::lanes;

  static float total(const float* values) {
    __m128 sum = _mm_loadu_ps(values);
    for (Index at = quad; at < lanes; at += quad) sum = _mm_add_ps(sum, _mm_loadu_ps(values + at));
    sum = _mm_add_ps(sum, _mm_movehl_ps(sum, sum));
    return _mm_cvtss_f32(_mm_add_ss(sum, _mm_shuffle_ps(sum, sum, 1)));
  }

  // Leaves a vector of partial sums for each element of C.
  template <Index rows, Index columns>
  static void sum_vectors(const InputBlock& a, const float* const (&b)[columns],
                          float (&partial)[rows][columns][lanes]) {
    Vector sums[rows][columns];
    unrolled<rows * columns>([&](Index at) { sums[at / columns][at % columns] = Isa::zero(); });
    for (Index term = 0; term + lanes <= a.columns; term += lanes) {
      Vector of_b[columns];
      unrolled<columns>([&](Index column) { of_b[column] = Isa::load(b[column] + term); });
      unrolled<rows>([&](Index row) {
        const Vector of_a = Isa::load(a.start + row * a.stride + term);
        unrolled<columns>([&](Index column) {
          sums[row][column] = Isa::multiply_add(of_a, of_b[column], sums[row][column]);
        });
        GPUVET_KEEP_ALIVE(of_a);
      });
      unrolled<columns>([&](Index column) { GPUVET_KEEP_ALIVE(of_b[column]); });
    }
    unrolled<rows * columns>([&](Index at) {
      Isa::store(partial[at / columns][at % columns], sums[at / columns][at % columns]);
    });
  }

  template <Index rows>
  GPUVET_FLATTEN static void multiply_rows(const ProductView& product) {
    constexpr Index room = Isa::rows * Isa::vectors / rows;
    // Five stretches of a large B seldom lie a power of two apart, where memory is slower.
    constexpr Index columns = rows == 1 ? 5 : room < 4 ? room : 4;
    const InputBlock a = product.a;
    const InputBlock b = product.b;
    const OutputBlock c = product.c;
    // Each reads its own stretch of B from end to end, which the hardware fetches ahead best.
    const Index stretch = (b.columns + columns - 1) / columns;
    for (Index first = 0; first < stretch; ++first) {
      const Index count = (b.columns - first + stretch - 1) / stretch;
      const float* of_b[columns];  // At the edge, the last is repeated.
      for (Index at = 0; at < columns; ++at) {
        of_b[at] = b.start + (first + Base::least(at, count - 1) * stretch) * b.stride;
      }
      float partial[rows][columns][lanes];
      sum_vectors(a, of_b, partial);
      for (Index row = 0; row < rows; ++row) {
        for (Index column = 0; column < count; ++column) {
          float sum = total(partial[row][column]);
          for (Index term = a.columns / lanes * lanes; term < a.columns; ++term) {
            sum += a.start[row * a.stride + term] * of_b[column][term];
          }
          *Base::at(c, row, first + column * stretch) = sum;
        }
      }
    }
  }
};

}  // namespace gpuvet::micro
