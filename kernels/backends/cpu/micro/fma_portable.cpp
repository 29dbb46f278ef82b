#include <xmmintrin.h>

#include "kernels/backends/cpu/micro/fma_chains.h"

namespace gpuvet {
namespace {

struct Portable {
  using Vector = __m128;
  static constexpr std::int64_t chains = 14;
  static constexpr std::int64_t lanes = 4;

  static Vector load(const float* from) { return _mm_loadu_ps(from); }
  static Vector broadcast(float value) { return _mm_set1_ps(value); }
  static void store(float* to, Vector value) { _mm_storeu_ps(to, value); }
  static Vector multiply_add(Vector a, Vector b, Vector c) {
    return _mm_add_ps(_mm_mul_ps(a, b), c);
  }
};

}  // namespace

constinit const FmaKernel portable_fma = FmaChains<Portable>::kernel("SSE multiply and add");

}  // namespace gpuvet
