// Not among the vendor tests, where the simulated libraries' symbols would replace the real ones.

#include <cstdlib>

#include "kernels/backends/cuda/cudnn_problem.h"
#include "kernels/suite.h"
#include "tests/kernels/conv_checks.h"

namespace gpuvet {
namespace {

TEST(RealCudnn, TakesTheDescriptorsOfEveryTaskAndAgreesOnTheSizeOfItsOutput) {
  const char* const path = std::getenv("GPUVET_TEST_CUDNN");
  if (path == nullptr) GTEST_SKIP() << "tests/real/test_real_cudnn.py runs this";
  const auto api = load_function_table<cudnn::Api>(path);
  ASSERT_TRUE(api) << api.error().message;
  const Version version = *cudnn::version(*api);
  RecordProperty("version", version.str());
  const Suite& suite = conv_suite();
  for (const Task& largest : suite.tasks({suite.backends.back(), Breadth::full})) {
    if (largest.dtype == Dtype::bf16 && version < Version{8, 1}) continue;
    for (std::optional task = largest; task; task = suite.smaller(*task)) {
      const auto problem = cudnn::Problem::describe(*api, version, *conv_of(*task));
      ASSERT_TRUE(problem) << described(*conv_of(*task)) << ": " << problem.error().message;
    }
  }
}

}  // namespace
}  // namespace gpuvet
