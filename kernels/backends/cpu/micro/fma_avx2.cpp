#include <immintrin.h>

#include "kernels/backends/cpu/micro/fma_chains.h"

namespace gpuvet {
namespace {

struct Avx2 {
  using Vector = __m256;
  static constexpr std::int64_t chains = 12;
  static constexpr std::int64_t lanes = 8;

  static Vector load(const float* from) { return _mm256_loadu_ps(from); }
  static Vector broadcast(float value) { return _mm256_set1_ps(value); }
  static void store(float* to, Vector value) { _mm256_storeu_ps(to, value); }
  static Vector multiply_add(Vector a, Vector b, Vector c) { return _mm256_fmadd_ps(a, b, c); }
};

}  // namespace

constinit const FmaKernel avx2_fma = FmaChains<Avx2>::kernel("AVX2 FMA");

}  // namespace gpuvet
