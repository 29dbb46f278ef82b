#include <xmmintrin.h>

#include "kernels/backends/cpu/micro/assemble.h"

namespace gpuvet {
namespace {

// SSE, which every x86-64 processor has.
struct Portable {
  using Vector = __m128;
  static constexpr int rows = 5;
  static constexpr int vectors = 2;
  static constexpr int lanes = 4;
  static constexpr bool outruns_hardware_prefetch = false;

  static Vector zero() { return _mm_setzero_ps(); }
  static Vector load(const float* from) { return _mm_loadu_ps(from); }
  static Vector load_quads(const float* from, std::int64_t /*stride*/) { return load(from); }
  static Vector broadcast(const float* from) { return _mm_set1_ps(*from); }
  static void store(float* to, Vector value) { _mm_storeu_ps(to, value); }
  static Vector zip_low(Vector a, Vector b) { return _mm_unpacklo_ps(a, b); }
  static Vector zip_high(Vector a, Vector b) { return _mm_unpackhi_ps(a, b); }
  static Vector add(Vector a, Vector b) { return _mm_add_ps(a, b); }
  static Vector multiply_add(Vector a, Vector b, Vector c) {
    return _mm_add_ps(_mm_mul_ps(a, b), c);
  }
};

}  // namespace

constinit const MicroKernel portable_kernel = assemble_kernel<Portable>("portable");

}  // namespace gpuvet
