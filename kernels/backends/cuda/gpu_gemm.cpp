#include "kernels/backends/cuda/gpu_gemm.h"

#include <algorithm>

#include "kernels/backends/cuda/sgemm_launch.h"
#include "kernels/workloads/gemm/gemm_verify.h"

namespace gpuvet::cuda {
namespace {

static_assert(max_gemm_side <= cuda_sgemm::max_side);

class GpuGemm final : public Operation {
 public:
  GpuGemm(std::shared_ptr<Session> session, GemmMatrices matrices, int pieces, Enqueue enqueue)
      : session_(std::move(session)),
        matrices_(std::move(matrices)),
        pieces_(pieces),
        enqueue_(std::move(enqueue)) {}

  Status load(Inputs inputs, std::uint64_t seed) override {
    matrices_.fill(inputs, seed);
    if (Status status = session_->upload(matrices_.a, a_); !status) return status;
    if (Status status = session_->upload(matrices_.b, b_); !status) return status;
    return session_->upload(matrices_.c, c_);
  }

  Result<double> run(int repeats) override {
    const std::uint64_t bytes = matrices_.a.bytes() + matrices_.b.bytes() + matrices_.c.bytes();
    return session_->time(repeats, bytes, [this] { return enqueue_pieces(); });
  }

  Verification verify() override {
    if (const Status status = session_->download(c_, matrices_.c); !status) return status.error();
    return verify_gemm(matrices_);
  }

 private:
  // A piece is a band of whole tiles of C's rows.
  Status enqueue_pieces() const {
    using cuda_sgemm::tile;
    const GemmShape& shape = matrices_.shape;
    const std::int64_t band =
        std::max<std::int64_t>((shape.m + tile - 1) / tile / pieces_, 1) * tile;
    const std::size_t bytes = element_bytes(matrices_.a.dtype());
    const auto side = [](std::int64_t length) { return static_cast<int>(length); };
    Status status = Done{};
    for (std::int64_t row = 0; status && row < shape.m; row += band) {
      status = enqueue_({a_.get() + row * (shape.transpose_a ? 1 : shape.k) * bytes, b_.get(),
                         c_.get() + row * shape.n * bytes, side(std::min(band, shape.m - row)),
                         side(shape.n), side(shape.k), side(shape.a_stride()),
                         side(shape.b_stride()), shape.transpose_a, shape.transpose_b});
    }
    return status;
  }

  std::shared_ptr<Session> session_;  // First, so that it is released last.
  GemmMatrices matrices_;
  int pieces_;
  Enqueue enqueue_;
  DeviceBuffer a_;
  DeviceBuffer b_;
  DeviceBuffer c_;
};

}  // namespace

Prepared gpu_gemm(std::shared_ptr<Session> session, const Task& task, Enqueue enqueue) {
  auto matrices = GemmMatrices::allocate(gemm_shape(task), task.dtype);
  if (!matrices) return skipped(matrices.error().message);
  return {std::make_unique<GpuGemm>(std::move(session), *std::move(matrices), task.pieces,
                                    std::move(enqueue))};
}

}  // namespace gpuvet::cuda
