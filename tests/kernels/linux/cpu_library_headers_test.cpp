// Holds our declarations of OpenBLAS to the real headers.

#include <cblas.h>
#include <gtest/gtest.h>

#include "platform/vendor/openblas.h"
#include "tests/support/declared_types.h"

namespace gpuvet {
namespace {

#define EXPECT_DECLARED(Api, name) \
  EXPECT_TRUE((declared::matches<decltype(&(name)), decltype(Api::name)>))

TEST(VendorHeaders, AgreeWithOurOpenblas) {
  EXPECT_TRUE((declared::matches<decltype(cblas_sgemm), CblasGemm<float, blasint>>));
  EXPECT_TRUE((declared::matches<decltype(cblas_dgemm), CblasGemm<double, blasint>>));
  EXPECT_EQ(OpenblasApi::transpose, CblasTrans);
  EXPECT_DECLARED(OpenblasApi, openblas_get_config);
  EXPECT_DECLARED(OpenblasApi, openblas_get_corename);
  EXPECT_DECLARED(OpenblasApi, openblas_set_num_threads);
  EXPECT_DECLARED(OpenblasApi, openblas_get_num_threads);
  EXPECT_EQ(OpenblasApi::row_major, CblasRowMajor);
  EXPECT_EQ(OpenblasApi::no_transpose, CblasNoTrans);
}

}  // namespace
}  // namespace gpuvet
