#include "kernels/backends/cpu/onednn/onednn_gemm.h"

#include <fmt/core.h>

#include <utility>

#include "kernels/backends/cpu/cpu_backends.h"
#include "kernels/backends/cpu/host_gemm.h"
#include "kernels/common/host_clock.h"
#include "kernels/workloads/gemm/gemm_verify.h"

namespace gpuvet {
namespace {

class Matmul final : public Operation {
 public:
  Matmul(GemmMatrices matrices, std::unique_ptr<onednn::Primitive> primitive)
      : matrices_(std::move(matrices)), primitive_(std::move(primitive)) {}

  Status load(Inputs inputs, std::uint64_t seed) override {
    matrices_.fill(inputs, seed);
    return primitive_->send();
  }
  Result<double> run(int repeats) override {
    return time_on_host(repeats, [this] { return primitive_->execute(); });
  }
  Verification verify() override {
    if (const Status fetched = primitive_->fetch(); !fetched) return fetched.error();
    return verify_gemm(matrices_);
  }

 private:
  GemmMatrices matrices_;
  std::unique_ptr<onednn::Primitive> primitive_;
};

onednn::Operand matrix(int argument, const Tensor& tensor, std::int64_t rows, std::int64_t columns,
                       bool transposed) {
  return {argument, tensor, {rows, columns}, {transposed ? 1 : columns, transposed ? rows : 1}};
}

Status sgemm(const onednn::Api& api, const GemmMatrices& matrices) {
  const auto [shape, a, b, c] = matrices.floats();
  const int status = api.sgemm(shape.transpose_a ? 'T' : 'N', shape.transpose_b ? 'T' : 'N',
                               shape.m, shape.n, shape.k, 1.0F, a.data(), shape.a_stride(),
                               b.data(), shape.b_stride(), 0.0F, c.data(), shape.n);
  if (status == onednn::success) return Done{};
  return Error{fmt::format("dnnl_sgemm returned status {}", status)};
}

Result<Prepared> prepare(const onednn::Library& library, const Task& task) {
  if (task.dtype == Dtype::f32) {
    return host_gemm(task, [api = library.api](const auto& all) { return sgemm(api, all); });
  }
  if (task.dtype != Dtype::f16 && task.dtype != Dtype::bf16) {
    return skipped("oneDNN has no " + name_of(task.dtype) + " GEMM for a CPU");
  }
  const auto matrices = GemmMatrices::allocate(gemm_shape(task), task.dtype);
  if (!matrices) return skipped(matrices.error().message);
  return prepare_onednn_matmul(library, *matrices);
}

}  // namespace

Result<Prepared> prepare_onednn_matmul(const onednn::Library& library,
                                       const GemmMatrices& matrices) {
  const auto [m, n, k, transpose_a, transpose_b] = matrices.shape;
  auto made = onednn::make_primitive(
      library, {.operands = {matrix(onednn::argument_source, matrices.a, m, k, transpose_a),
                             matrix(onednn::argument_weights, matrices.b, k, n, transpose_b),
                             matrix(onednn::argument_destination, matrices.c, m, n, false)}});
  if (!made) return made.error();
  if (!made->primitive) return skipped(made->skip_reason);
  std::string algorithm = made->primitive->implementation();
  return Prepared{.operation = std::make_unique<Matmul>(matrices, std::move(made->primitive)),
                  .algorithm = std::move(algorithm)};
}

Result<Engine> open_onednn(const BackendRequest& request) {
  const auto opened = onednn::Library::open(request);
  if (!opened) return opened.error();
  return Engine{opened->description,
                [library = *opened](const Task& task) { return prepare(library, task); }};
}

}  // namespace gpuvet
