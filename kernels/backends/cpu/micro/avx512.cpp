#include <immintrin.h>

#include "kernels/backends/cpu/micro/assemble.h"

namespace gpuvet {
namespace {

// 24 sums, 4 vectors of B and 1 of A fill 29 of the 32 registers: 10 loads feed 24 FMAs.
struct Avx512 {
  using Vector = __m512;
  static constexpr int rows = 6;
  static constexpr int vectors = 4;
  static constexpr int lanes = 16;
  static constexpr bool outruns_hardware_prefetch = true;

  static Vector zero() { return _mm512_setzero_ps(); }
  static Vector load(const float* from) { return _mm512_loadu_ps(from); }
  static Vector load_quads(const float* from, std::int64_t stride) {
    Vector quads = _mm512_castps128_ps512(_mm_loadu_ps(from));
    quads = _mm512_insertf32x4(quads, _mm_loadu_ps(from + stride), 1);
    quads = _mm512_insertf32x4(quads, _mm_loadu_ps(from + 2 * stride), 2);
    return _mm512_insertf32x4(quads, _mm_loadu_ps(from + 3 * stride), 3);
  }
  static Vector broadcast(const float* from) { return _mm512_set1_ps(*from); }
  static void store(float* to, Vector value) { _mm512_storeu_ps(to, value); }
  // The forms without a mask draw a false warning from GCC 12.
  static Vector broadcast_quad(const float* from) {
    return _mm512_maskz_broadcast_f32x4(0xffff, _mm_loadu_ps(from));
  }
  static Vector zip_low(Vector a, Vector b) { return _mm512_maskz_unpacklo_ps(0xffff, a, b); }
  static Vector zip_high(Vector a, Vector b) { return _mm512_maskz_unpackhi_ps(0xffff, a, b); }
  static Vector add(Vector a, Vector b) { return _mm512_add_ps(a, b); }
  static Vector multiply_add(Vector a, Vector b, Vector c) { return _mm512_fmadd_ps(a, b, c); }
};

}  // namespace

constinit const MicroKernel avx512_kernel = assemble_kernel<Avx512>("AVX-512");

}  // namespace gpuvet
