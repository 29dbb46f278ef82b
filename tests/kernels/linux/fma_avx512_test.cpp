// Compiles the AVX-512 FMA kernel's own source against SIMDe, so that any x86-64 CPU tests it.

#include <gmock/gmock.h>
#include <immintrin.h>
#include <simde/x86/avx512/fmadd.h>
#include <simde/x86/avx512/loadu.h>
#include <simde/x86/avx512/set1.h>
#include <simde/x86/avx512/storeu.h>

#include <numeric>
#include <vector>

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-suspicious-include)
#define __m512 simde__m512
#define _mm512_fmadd_ps simde_mm512_fmadd_ps
#define _mm512_loadu_ps simde_mm512_loadu_ps
#define _mm512_set1_ps simde_mm512_set1_ps
#define _mm512_storeu_ps simde_mm512_storeu_ps
#define avx512_fma emulated_avx512_fma
#include "kernels/backends/cpu/micro/fma_avx512.cpp"
// NOLINTEND(bugprone-reserved-identifier, bugprone-suspicious-include)

namespace gpuvet {
namespace {

TEST(EmulatedAvx512, TheFmaKernelAdvancesEveryValue) {
  std::vector<float> values(emulated_avx512_fma.width);
  std::iota(values.begin(), values.end(), 0.0F);
  emulated_avx512_fma.run(values.data(), 2, 3, 4);
  for (std::size_t at = 0; at < values.size(); ++at) EXPECT_EQ(values[at], 16 * at + 45);
}

}  // namespace
}  // namespace gpuvet
