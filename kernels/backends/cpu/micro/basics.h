#pragma once

// Every function in this folder is a template over the instruction set, or over a lambda within
// one, and none comes from the standard library: of an inline function that two files share, the
// linker might keep the AVX copy for the whole program.

#include <xmmintrin.h>

#include <cstdint>
#include <utility>

#include "kernels/backends/cpu/micro/micro_kernel.h"
#include "platform/compiler.h"

namespace gpuvet::micro {

using Index = std::int64_t;

inline constexpr Index line = 16;  // Floats in a cache line.
inline constexpr Index quad = 4;   // Floats in 128 bits, within which shuffles are cheap.

// Calls body(0) to body(count - 1) without a loop, whatever the optimiser would choose.
template <Index count, class Body>
void unrolled(Body body) {
  [&]<Index... index>(std::integer_sequence<Index, index...>) {
    (body(index), ...);
  }(std::make_integer_sequence<Index, count>{});
}

template <class Isa>
struct Basics {
  static Index least(Index first, Index second) { return first < second ? first : second; }
  static Index padded(Index depth) { return (depth + run_length - 1) / run_length * run_length; }

  template <class Element>
  static Element* at(const MatrixBlock<Element>& block, Index row, Index column) {
    return block.start +
           (block.transposed ? column * block.stride + row : row * block.stride + column);
  }

  // These may aim past the end of an array.
  static void prefetch(const float* base, Index offset) {
    _mm_prefetch(address(base, offset), _MM_HINT_T0);
  }
  static void prefetch_to_level_2(const float* base, Index offset) {
    _mm_prefetch(address(base, offset), _MM_HINT_T1);
  }

 private:
  static const char* address(const float* base, Index offset) {
    GPUVET_KEEP_CALL();
    return reinterpret_cast<const char*>(reinterpret_cast<std::uintptr_t>(base) +
                                         offset * sizeof(float));
  }
};

}  // namespace gpuvet::micro
