#include <immintrin.h>

#include "kernels/backends/cpu/micro/fma_chains.h"

namespace gpuvet {
namespace {

struct Avx512 {
  using Vector = __m512;
  static constexpr std::int64_t chains = 16;
  static constexpr std::int64_t lanes = 16;

  static Vector load(const float* from) { return _mm512_loadu_ps(from); }
  static Vector broadcast(float value) { return _mm512_set1_ps(value); }
  static void store(float* to, Vector value) { _mm512_storeu_ps(to, value); }
  static Vector multiply_add(Vector a, Vector b, Vector c) { return _mm512_fmadd_ps(a, b, c); }
};

}  // namespace

constinit const FmaKernel avx512_fma = FmaChains<Avx512>::kernel("AVX-512 FMA");

}  // namespace gpuvet
