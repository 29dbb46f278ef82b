// The system's oneDNN and OpenBLAS. tests/e2e/test_convolution.py runs this on other releases too.

#include <cstdlib>

#include "kernels/backends/cpu/cpu_backends.h"
#include "kernels/backends/cpu/onednn/onednn_gemm.h"
#include "kernels/workloads/conv/conv_backends.h"
#include "kernels/workloads/gemm/gemm_verify.h"
#include "tests/kernels/conv_checks.h"

namespace gpuvet {
namespace {

using testing::HasSubstr;

BackendRequest request_for(const char* variable, const char* fallback) {
  // Threads that spin make small problems very slow on a busy machine.
  setenv("OMP_WAIT_POLICY", "passive", 0);
  const char* const path = std::getenv(variable);
  return {.library = path == nullptr ? fallback : path};
}

BackendRequest for_onednn() { return request_for("GPUVET_TEST_ONEDNN", "libdnnl.so"); }

TEST(CpuLibraries, OpenblasConvolvesRightlyAndIsChecked) {
  const Engine engine =
      *open_openblas_conv(request_for("GPUVET_TEST_OPENBLAS", "libopenblas.so.0"));
  for (const Conv& conv : in_every_pass_and_layout(awkward_conv_shapes, Dtype::f32)) {
    if (conv.shape.groups == 1 || conv.layout == Layout::nchw)
      expect_right_and_checked(engine, conv, 6);
  }
}

TEST(CpuLibraries, OnednnConvolvesRightlyAndIsChecked) {
  const Engine engine = *open_onednn_conv(for_onednn());
  for (const ConvTuning tuning : {ConvTuning::none, ConvTuning::own_layout}) {
    for (const Conv& conv : in_every_pass_and_layout(awkward_conv_shapes, Dtype::f32, tuning)) {
      expect_right_and_checked(engine, conv, 4);
    }
  }
}

TEST(CpuLibraries, OnednnConvolvesInHalfTypesOrSaysThatThisCpuCannot) {
  const Engine engine = *open_onednn_conv(for_onednn());
  for (const Dtype dtype : {Dtype::f16, Dtype::bf16}) {
    for (const Conv& conv : in_every_pass_and_layout({{2, 32, 7, 16, 3}}, dtype)) {
      const auto prepared = engine.prepare(conv_task(conv, ""));
      ASSERT_TRUE(prepared) << prepared.error().message;
      if (prepared->operation) {
        expect_right_and_checked(engine, conv, 6);
      } else {
        EXPECT_THAT(prepared->skip_reason,
                    HasSubstr("has no " + name_of(dtype) + " convolution for this CPU"));
      }
    }
  }
}

void expect_right_and_checked(Operation& operation, const GemmMatrices& matrices) {
  for (int seed = 0; seed < 8; ++seed) {
    EXPECT_EQ(verdict_after_running(operation, Inputs::random, seed), "right");
    EXPECT_EQ(verdict_after_running(operation, Inputs::exact, seed), "right");
    const std::size_t index = RandomBits(seed).next() % matrices.c.size();
    matrices.c.set(index, matrices.c.at(index) + 1);
    EXPECT_EQ(operation.verify()->value().fault, MeasurementFault::wrong_value);
    matrices.c.set(index, std::numeric_limits<double>::quiet_NaN());
    EXPECT_EQ(operation.verify()->value().fault, MeasurementFault::not_finite);
  }
}

// In f32, which every CPU has, it takes the same path as in the half types.
TEST(CpuLibraries, OnednnsMatmulIsRightAndIsCheckedOrSaysThatThisCpuCannot) {
  const auto library = *onednn::Library::open(for_onednn());
  for (const Dtype dtype : {Dtype::f32, Dtype::f16, Dtype::bf16}) {
    for (const int transposes : {0, 1, 2, 3}) {
      const GemmShape shape{37, 21, 50, transposes % 2 == 1, transposes >= 2};
      const GemmMatrices matrices = *GemmMatrices::allocate(shape, dtype);
      const auto prepared = prepare_onednn_matmul(library, matrices);
      ASSERT_TRUE(prepared) << prepared.error().message;
      if (prepared->operation) {
        expect_right_and_checked(*prepared->operation, matrices);
      } else {
        EXPECT_NE(dtype, Dtype::f32);
        EXPECT_THAT(prepared->skip_reason,
                    HasSubstr("has no " + name_of(dtype) + " GEMM for this CPU"));
      }
    }
  }
}

TEST(CpuLibraries, OnednnNeverTakesF32ForTf32) {
  EXPECT_THAT(open_onednn(for_onednn())->prepare(gemm_task({8, 8, 8}, Dtype::tf32))->skip_reason,
              HasSubstr("no tf32"));
  EXPECT_THAT(
      open_onednn_conv(for_onednn())->prepare(conv_task({.dtype = Dtype::tf32}, ""))->skip_reason,
      HasSubstr("only on a GPU"));
}

}  // namespace
}  // namespace gpuvet
