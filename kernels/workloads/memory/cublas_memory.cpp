#include "kernels/workloads/memory/cublas_memory.h"

#include <fmt/core.h>

#include <cmath>
#include <deque>

#include "core/facts/memory_figures.h"
#include "kernels/backends/cuda/started_library.h"
#include "kernels/common/host_clock.h"
#include "kernels/workloads/memory/allocator.h"
#include "kernels/workloads/memory/fill_probe.h"
#include "platform/vendor/cublas.h"

namespace gpuvet::cuda {
namespace {

constexpr int side = 32;
constexpr std::size_t elements = std::size_t{side} * side;

// Takes up to `limit`. The first blocks double in size, so that giving them back in order finds
// how much is needed. After a refusal the blocks shrink, until no gap is left.
std::deque<DeviceBuffer> take_memory(const Context& context, std::uint64_t limit) {
  constexpr std::uint64_t least = 512;
  std::deque<DeviceBuffer> blocks;
  std::uint64_t most = 256 * mebibyte;
  for (std::uint64_t taken = 0; most >= least && limit - taken >= least;) {
    const std::uint64_t bytes = std::min({std::max(taken, mebibyte), most, limit - taken});
    if (auto block = context.allocate(bytes)) {
      blocks.push_back(*std::move(block));
      taken += bytes;
    } else {
      most = bytes / 2;
    }
  }
  return blocks;
}

class HandleCycle final : public Operation {
 public:
  HandleCycle(const Session& session, const cublas::Api& blas, BackendRequest request)
      : session_(session), blas_(blas), request_(std::move(request)) {}

  // The inputs are always small integers, as the arithmetic is not what is measured.
  Status load(Inputs, std::uint64_t seed) override {
    for (Tensor* tensor : {&input_, &output_}) {
      auto made = Tensor::allocate(Dtype::f32, elements);
      if (!made) return made.error();
      *tensor = *std::move(made);
    }
    input_.fill_integers(7, RandomBits(seed));
    if (Status sent = session_.upload(input_, device_input_); !sent) return sent;
    return spoil_output();
  }

  Result<double> run(int repeats) override {
    return time_on_host(repeats, [this]() -> Status {
      const auto [symbol, status] = cycle();
      const Status done = cublas::Api::check(symbol, status);
      if (done) return Done{};
      return Error{fmt::format("{}, with {} free", done.error().message, text::bytes(free()))};
    });
  }

  Verification verify() override {
    if (const Status got = session_.download(device_output_, output_); !got) return got.error();
    const auto in = input_.floats();
    for (std::size_t at = 0; at < elements; ++at) {
      float right = 0;
      for (std::size_t k = 0; k < side; ++k)
        right += in[at - at % side + k] * in[k * side + at % side];
      const float found = output_.floats()[at];
      if (found == right) continue;
      return std::optional(Mismatch{
          std::isfinite(found) ? MeasurementFault::wrong_value : MeasurementFault::not_finite,
          fmt::format("element {} of the product is {}, and should be {}", at, found, right)});
    }
    return std::optional<Mismatch>();
  }

  Result<std::vector<Figure>> figures() override {
    namespace name = memory_figure;
    if (const Status spoiled = spoil_output(); !spoiled) return spoiled.error();
    const FillLimit limit = fill_limit(session_.context(), request_);
    auto held = take_memory(session_.context(), limit.bytes);

    std::vector<Figure> figures;
    for (;; held.pop_front()) {
      const std::uint64_t left = free();
      const auto [symbol, status] = cycle();
      if (status == cublas::success) {
        figures.push_back(size_figure(name::works_with, left));
        break;
      }
      if (held.empty()) return cublas::Api::check(symbol, status).error();
      figures = {size_figure(name::fails_with, left),
                 {name::failure_status, static_cast<double>(status), cublas::status_name(status)}};
    }
    const Verification verified = verify();
    if (!verified) return verified.error();
    if (*verified) return Error{"with little memory free, " + (*verified)->detail};
    figures.push_back(size_figure(name::untried, limit.untried_bytes));
    return figures;
  }

 private:
  std::uint64_t free() const { return session_.context().free_bytes(); }

  Status spoil_output() {
    output_.fill_nan();
    return session_.upload(output_, device_output_);
  }

  // Squares the input, which comes out the same by rows and by columns. cublasDestroy waits.
  VendorCall cycle() const {
    constexpr float one = 1;
    constexpr float zero = 0;
    cublasContext* raw = nullptr;
    const VendorCall made = blas_.create.attempt(&raw);
    if (made.status != cublas::success) return made;
    const Owned<cublasContext> handle(raw, blas_.destroy);
    const auto* in = reinterpret_cast<const float*>(device_input_.get());
    auto* out = reinterpret_cast<float*>(device_output_.get());
    return blas_.sgemm.attempt(raw, cublas::no_transpose, cublas::no_transpose, side, side, side,
                               &one, in, side, in, side, &zero, out, side);
  }

  const Session& session_;
  cublas::Api blas_;
  BackendRequest request_;
  Tensor input_;
  Tensor output_;
  DeviceBuffer device_input_;
  DeviceBuffer device_output_;
};

}  // namespace

Result<Engine> open_cublas_memory(const BackendRequest& request) {
  // A copy that cannot start on this driver gives way to the next one here.
  const auto opened = StartedLibrary<cublas::Api, cublasContext>::open(request, "cuBLAS");
  if (!opened) return opened.error();
  auto& library = **opened;
  library.handle.reset();
  return Engine{
      library.describe(),
      [gpu = library.session, api = library.api, request](const Task&) -> Result<Prepared> {
        return Prepared{.operation = std::make_unique<HandleCycle>(*gpu, api, request)};
      }};
}

}  // namespace gpuvet::cuda
