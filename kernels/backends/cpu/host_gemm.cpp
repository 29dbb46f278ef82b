#include "kernels/backends/cpu/host_gemm.h"

#include <utility>

#include "kernels/common/host_clock.h"
#include "kernels/workloads/gemm/gemm_verify.h"

namespace gpuvet {
namespace {

class HostGemm final : public Operation {
 public:
  HostGemm(GemmMatrices matrices, Multiply multiply)
      : matrices_(std::move(matrices)), multiply_(std::move(multiply)) {}

  Status load(Inputs inputs, std::uint64_t seed) override {
    matrices_.fill(inputs, seed);
    return Done{};
  }
  Result<double> run(int repeats) override {
    return time_on_host(repeats, [this] { return multiply_(matrices_); });
  }
  Verification verify() override { return verify_gemm(matrices_); }

 private:
  GemmMatrices matrices_;
  Multiply multiply_;
};

}  // namespace

Prepared host_gemm(const Task& task, Multiply multiply) {
  auto matrices = GemmMatrices::allocate(gemm_shape(task), task.dtype);
  if (!matrices) return skipped(matrices.error().message);
  return {std::make_unique<HostGemm>(*std::move(matrices), std::move(multiply))};
}

}  // namespace gpuvet
