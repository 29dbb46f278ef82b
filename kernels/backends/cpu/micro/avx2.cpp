#include <immintrin.h>

#include "kernels/backends/cpu/micro/assemble.h"

namespace gpuvet {
namespace {

// 12 sums, 2 vectors of B and 1 of A fill 15 of the 16 registers.
struct Avx2 {
  using Vector = __m256;
  static constexpr int rows = 6;
  static constexpr int vectors = 2;
  static constexpr int lanes = 8;
  static constexpr bool outruns_hardware_prefetch = false;

  static Vector zero() { return _mm256_setzero_ps(); }
  static Vector load(const float* from) { return _mm256_loadu_ps(from); }
  static Vector load_quads(const float* from, std::int64_t stride) {
    return _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(from)),
                                _mm_loadu_ps(from + stride), 1);
  }
  static Vector broadcast(const float* from) { return _mm256_set1_ps(*from); }
  static void store(float* to, Vector value) { _mm256_storeu_ps(to, value); }
  static Vector zip_low(Vector a, Vector b) { return _mm256_unpacklo_ps(a, b); }
  static Vector zip_high(Vector a, Vector b) { return _mm256_unpackhi_ps(a, b); }
  static Vector add(Vector a, Vector b) { return _mm256_add_ps(a, b); }
  static Vector multiply_add(Vector a, Vector b, Vector c) { return _mm256_fmadd_ps(a, b, c); }
};

}  // namespace

constinit const MicroKernel avx2_kernel = assemble_kernel<Avx2>("AVX2");

}  // namespace gpuvet
