// Compiles the AVX-512 kernel's own source against SIMDe, so that any x86-64 CPU tests its logic.

#include <immintrin.h>
#include <simde/x86/avx512/add.h>
#include <simde/x86/avx512/broadcast.h>
#include <simde/x86/avx512/cast.h>
#include <simde/x86/avx512/fmadd.h>
#include <simde/x86/avx512/loadu.h>
#include <simde/x86/avx512/set1.h>
#include <simde/x86/avx512/setzero.h>
#include <simde/x86/avx512/storeu.h>
#include <simde/x86/avx512/unpackhi.h>
#include <simde/x86/avx512/unpacklo.h>

// It needs setzero.h before it.
#include <simde/x86/avx512/insert.h>

#include "tests/kernels/gemm_checks.h"

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-suspicious-include)
#define __m512 simde__m512
#define _mm512_add_ps simde_mm512_add_ps
#define _mm512_castps128_ps512 simde_mm512_castps128_ps512
#define _mm512_fmadd_ps simde_mm512_fmadd_ps
#undef _mm512_insertf32x4  // A macro in an unoptimised build.
#define _mm512_insertf32x4 simde_mm512_insertf32x4
#define _mm512_loadu_ps simde_mm512_loadu_ps
#define _mm512_set1_ps simde_mm512_set1_ps
#define _mm512_setzero_ps simde_mm512_setzero_ps
#define _mm512_storeu_ps simde_mm512_storeu_ps
#define _mm512_maskz_broadcast_f32x4 simde_mm512_maskz_broadcast_f32x4
#define _mm512_maskz_unpackhi_ps simde_mm512_maskz_unpackhi_ps
#define _mm512_maskz_unpacklo_ps simde_mm512_maskz_unpacklo_ps
#define avx512_kernel emulated_avx512_kernel
#include "kernels/backends/cpu/micro/avx512.cpp"
// NOLINTEND(bugprone-reserved-identifier, bugprone-suspicious-include)

namespace gpuvet {
namespace {

TEST(EmulatedAvx512, EveryTileIsRight) { expect_every_tile_is_right(emulated_avx512_kernel); }

TEST(EmulatedAvx512, SkinnyShapesAreRightInEveryLayout) {
  expect_skinny_shapes_are_right(emulated_avx512_kernel);
}

TEST(EmulatedAvx512, WideShapesAreRight) { expect_wide_shapes_are_right(emulated_avx512_kernel); }

TEST(EmulatedAvx512, QuadsAreRight) { expect_quads_are_right(emulated_avx512_kernel); }

TEST(EmulatedAvx512, AnyShapeIsRight) {
  for (const int threads : {1, 3})
    expect_random_shapes_are_right(emulated_avx512_kernel, threads, 20);
}

}  // namespace
}  // namespace gpuvet
