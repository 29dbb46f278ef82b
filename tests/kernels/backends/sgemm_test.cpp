#include "kernels/backends/cpu/builtin/sgemm.h"

#include <gmock/gmock.h>

#include "kernels/backends/cpu/builtin/tuning.h"
#include "kernels/workloads/gemm/gemm_verify.h"
#include "platform/hardware/cpu.h"
#include "tests/kernels/gemm_checks.h"

namespace gpuvet {
namespace {

class BuiltinSgemm : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    const auto chosen = choose_micro_kernel(GetParam(), detect_cpu());
    if (!chosen) GTEST_SKIP() << chosen.error().message;
    kernel = **chosen;
  }

  MicroKernel kernel{};
};

TEST_P(BuiltinSgemm, EveryTileIsRight) { expect_every_tile_is_right(kernel); }

TEST_P(BuiltinSgemm, SkinnyShapesAreRightInEveryLayout) { expect_skinny_shapes_are_right(kernel); }

TEST_P(BuiltinSgemm, WideShapesAreRight) { expect_wide_shapes_are_right(kernel); }

TEST_P(BuiltinSgemm, QuadsAreRight) {
  if (kernel.quad_rows == 0) GTEST_SKIP() << "this kernel has no such path";
  expect_quads_are_right(kernel);
}

TEST_P(BuiltinSgemm, AnyShapeIsRightOnAnyNumberOfThreads) {
  for (const int threads : {1, 2, 3, 8}) expect_random_shapes_are_right(kernel, threads, 24);
}

void expect_verified(Sgemm& sgemm, const GemmShape& shape, Inputs inputs) {
  auto matrices = *GemmMatrices::allocate(shape, Dtype::f32);
  matrices.fill(inputs, 1);
  ASSERT_TRUE(sgemm.multiply(matrices.floats()));
  const auto mismatch = verify_gemm(matrices);
  EXPECT_FALSE(mismatch) << shape.str() << " on " << sgemm.threads() << ": " << mismatch->detail;
}

TEST_P(BuiltinSgemm, LargeAndSkinnyShapesPassVerificationWithTheRealBlocks) {
  for (const int threads : {1, 2, 24}) {
    Sgemm sgemm(kernel, choose_blocks(kernel), threads);
    for (GemmShape shape : std::vector<GemmShape>{{1, 1, 1},
                                                  {151, 1403, 601},
                                                  {4201, 300, 5},
                                                  {1031, 107, 601},
                                                  {37, 1100, 1700},
                                                  {1, 2048, 301},
                                                  {3, 9001, 101},
                                                  {2001, 1, 303},
                                                  {1, 1, max_gemm_side}}) {
      expect_verified(sgemm, shape, Inputs::random);
      for (const int layout : {0, 1, 2, 3}) {
        SCOPED_TRACE(layout);
        shape.transpose_a = layout / 2 == 1;
        shape.transpose_b = layout % 2 == 1;
        expect_verified(sgemm, shape, Inputs::exact);
      }
    }
  }
}

TEST_P(BuiltinSgemm, ResultDoesNotDependOnThreadsOrTiming) {
  // Tiles, dot products, quads, streams, panels, and tiles of the transposed product.
  for (const GemmShape& shape : std::vector<GemmShape>{{150, 170, 190},
                                                       {3, 301, 1003, false, true},
                                                       {13, 301, 503, false, true},
                                                       {11, 301, 403},
                                                       {41, 301, 103},
                                                       {kernel.rows + 2, 301, 403, true, true}}) {
    auto matrices = *GemmMatrices::allocate(shape, Dtype::f32);
    matrices.fill(Inputs::random, 1);
    const GemmOperands operands = matrices.floats();
    ASSERT_TRUE(Sgemm(kernel, tiny_blocks(kernel), 1).multiply(operands));
    const std::vector<float> alone(operands.c.begin(), operands.c.end());
    Sgemm sgemm(kernel, tiny_blocks(kernel), 5);
    for (int round = 0; round < 10; ++round) {
      matrices.c.fill_nan();
      ASSERT_TRUE(sgemm.multiply(operands));
      ASSERT_TRUE(std::ranges::equal(operands.c, alone)) << shape.str();
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Kernels, BuiltinSgemm, testing::Values("avx512", "avx2", "portable"),
                         [](const auto& test) { return std::string(test.param); });

TEST(KernelChoice, IsTheFastestThatTheCpuRuns) {
  EXPECT_EQ(*choose_micro_kernel("", {.instructions = {"avx2", "fma", "avx512f"}}), &avx512_kernel);
  EXPECT_EQ(*choose_micro_kernel("", {.instructions = {"avx2", "fma"}}), &avx2_kernel);
  EXPECT_EQ(*choose_micro_kernel("", {.instructions = {"avx2"}}), &portable_kernel);
}

TEST(KernelChoice, RefusesAKernelThatWouldNotRun) {
  EXPECT_EQ(choose_micro_kernel("avx2", {.instructions = {"avx2"}}).error().message,
            "the avx2 kernel needs fma, which this CPU does not offer");
}

}  // namespace
}  // namespace gpuvet
