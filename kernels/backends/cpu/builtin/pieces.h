#pragma once

// How a product is cut into smaller ones.

#include <algorithm>
#include <cstdint>

#include "kernels/backends/cpu/micro/micro_kernel.h"

namespace gpuvet::pieces {

using Index = std::int64_t;

inline Index divide_up(Index value, Index unit) { return (value + unit - 1) / unit; }
inline Index round_up(Index value, Index unit) { return divide_up(value, unit) * unit; }
inline Index whole_pages(Index floats) { return round_up(floats, 1024); }

struct Range {
  Index first = 0;
  Index size = 0;
};

// A length cut into nearly equal parts, at multiples of `unit`.
class Split {
 public:
  Split(Index length, Index unit, Index parts)
      : length_(length), unit_(unit), units_(divide_up(length, unit)), parts_(parts) {}
  static Split at_most(Index length, Index unit, Index limit) {
    return {length, unit, divide_up(divide_up(length, unit), divide_up(limit, unit))};
  }

  Index parts() const { return parts_; }
  Index largest() const { return divide_up(units_, parts_) * unit_; }
  Range operator[](Index part) const { return {edge(part), edge(part + 1) - edge(part)}; }

 private:
  Index edge(Index part) const { return std::min(length_, units_ * part / parts_ * unit_); }

  Index length_, unit_, units_, parts_;
};

template <class Element>
MatrixBlock<Element> cut(const MatrixBlock<Element>& block, const Range& rows,
                         const Range& columns) {
  const Index offset = block.transposed ? columns.first * block.stride + rows.first
                                        : rows.first * block.stride + columns.first;
  return {block.start + offset, block.stride, rows.size, columns.size, block.transposed};
}

// The part of a product that gives these elements of C.
inline ProductView cut(const ProductView& product, const Range& rows, const Range& columns) {
  const Range depth{0, product.a.columns};
  return {cut(product.a, rows, depth), cut(product.b, depth, columns),
          cut(product.c, rows, columns)};
}

// The same memory, read as the transpose.
template <class Element>
MatrixBlock<Element> flipped(const MatrixBlock<Element>& block) {
  return {block.start, block.stride, block.columns, block.rows, !block.transposed};
}

// The same product, as C' = B' * A'.
inline ProductView flipped(const ProductView& product) {
  return {flipped(product.b), flipped(product.a), flipped(product.c)};
}

}  // namespace gpuvet::pieces
