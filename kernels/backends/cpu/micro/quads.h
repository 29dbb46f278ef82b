#pragma once

#include "kernels/backends/cpu/micro/basics.h"

namespace gpuvet::micro {

// Too many rows of A for Dots, and too few to fill a tile, times a transposed B. A vector holds
// four terms of each of several rows, so that every load from B feeds as many sums as in a tile.
template <class Isa>
class Quads {
 public:
  static constexpr Index most_rows = Isa::vectors * Isa::lanes / quad;

  static void multiply(const ProductView& product, float* scratch) {
    [&]<Index... index>(std::integer_sequence<Index, index...>) {
      static constexpr void (*choices[])(const ProductView&,
                                         float*) = {multiply_rows<index + 1>...};
      choices[(product.a.rows - 1) / rows_in_vector](product, scratch);
    }(std::make_integer_sequence<Index, Isa::vectors>{});
  }

 private:
  using Vector = typename Isa::Vector;
  using Base = Basics<Isa>;
  static constexpr Index lanes = Isa::lanes;
  static constexpr Index rows_in_vector = lanes / quad;
  static constexpr Index columns = 5;  // As in Dots, and for the same reason.
  static constexpr Index lookahead = 16 * line;

  // Into [depth / quad][rows][quad]. Past A's last row, that row is repeated.
  static void pack(const InputBlock& a, Index rows, Index first, Index depth, float* to) {
    for (Index term = first; term + quad <= first + depth; term += quad) {
      for (Index row = 0; row < rows; ++row, to += quad) {
        _mm_storeu_ps(to, _mm_loadu_ps(Base::at(a, Base::least(row, a.rows - 1), term)));
      }
    }
  }

  // Leaves four partial sums for each element of C.
  template <Index vectors>
  static void sum_quads(const float* a, const float* const (&b)[columns], Index depth,
                        float (&partial)[columns][vectors * lanes]) {
    Vector sums[columns][vectors];
    unrolled<columns * vectors>([&](Index at) { sums[at / vectors][at % vectors] = Isa::zero(); });
    const auto add_quad = [&](Index term) {
      Vector of_a[vectors];
      unrolled<vectors>([&](Index vector) { of_a[vector] = Isa::load(a + vector * lanes); });
      unrolled<columns>([&](Index column) {
        const Vector of_b = Isa::broadcast_quad(b[column] + term);
        unrolled<vectors>([&](Index vector) {
          sums[column][vector] = Isa::multiply_add(of_b, of_a[vector], sums[column][vector]);
        });
        GPUVET_KEEP_ALIVE(of_b);
      });
      unrolled<vectors>([&](Index vector) { GPUVET_KEEP_ALIVE(of_a[vector]); });
      a += vectors * lanes;
    };
    Index term = 0;
    for (; term + line <= depth; term += line) {
      for (const float* const column : b) Base::prefetch(column, term + lookahead);
      unrolled<line / quad>([&](Index part) { add_quad(term + part * quad); });
    }
    for (; term + quad <= depth; term += quad) add_quad(term);
    unrolled<columns * vectors>([&](Index at) {
      Isa::store(partial[at / vectors] + at % vectors * lanes, sums[at / vectors][at % vectors]);
    });
  }

  // The terms from `first`, which `packed_a` holds but for those after the last whole quad.
  template <Index vectors>
  static void add_terms(const ProductView& product, Index first, Index depth,
                        const float* packed_a) {
    const auto [a, b, c] = product;
    const Index stretch = (b.columns + columns - 1) / columns;
    for (Index left = 0; left < stretch; ++left) {
      const Index count = (b.columns - left + stretch - 1) / stretch;
      const float* of_b[columns];  // At the edge, the last is repeated.
      for (Index at = 0; at < columns; ++at) {
        of_b[at] = Base::at(b, first, left + Base::least(at, count - 1) * stretch);
      }
      float partial[columns][vectors * lanes];
      sum_quads<vectors>(packed_a, of_b, depth, partial);
      for (Index column = 0; column < count; ++column) {
        for (Index row = 0; row < a.rows; ++row) {
          const float* const parts = partial[column] + row * quad;
          float sum = (parts[0] + parts[1]) + (parts[2] + parts[3]);
          for (Index term = depth / quad * quad; term < depth; ++term) {
            sum += *Base::at(a, row, first + term) * of_b[column][term];
          }
          float& target = *Base::at(c, row, left + column * stretch);
          target = first == 0 ? sum : target + sum;
        }
      }
    }
  }

  template <Index vectors>
  GPUVET_FLATTEN static void multiply_rows(const ProductView& product, float* packed_a) {
    constexpr Index deepest = quad_scratch_floats / most_rows;
    for (Index first = 0; first < product.a.columns; first += deepest) {
      const Index depth = Base::least(deepest, product.a.columns - first);
      pack(product.a, vectors * rows_in_vector, first, depth, packed_a);
      add_terms<vectors>(product, first, depth, packed_a);
    }
  }
};

}  // namespace gpuvet::micro
