// Convolution as a GEMM: each image is unfolded into a matrix of its windows. In NCHW a window is
// a column of that matrix, and in NHWC a row.

#include <algorithm>
#include <functional>
#include <utility>

#include "kernels/backends/cpu/builtin/sgemm.h"
#include "kernels/backends/cpu/builtin/tuning.h"
#include "kernels/backends/cpu/openblas_gemm.h"
#include "kernels/common/host_clock.h"
#include "kernels/workloads/conv/conv_backends.h"
#include "kernels/workloads/conv/floats.h"
#include "kernels/workloads/conv/operation.h"
#include "platform/hardware/cpu.h"

namespace gpuvet {
namespace {

using Gemm = std::function<Status(const GemmOperands&)>;

// Consecutive elements of the matrix, and where the image has them.
struct Run {
  std::int64_t in_matrix;
  std::int64_t in_image;
  std::int64_t step;  // In the image.
  std::int64_t count;
};

// The outputs, in one dimension, at which this tap of the filter lies inside the image.
std::pair<std::int64_t, std::int64_t> outputs_inside(const ConvShape& shape, std::int64_t tap) {
  const auto first_from = [&](std::int64_t x) {
    const std::int64_t ahead = std::max<std::int64_t>(0, x + shape.padding() - tap);
    return std::min(shape.out_side(), (ahead + shape.stride - 1) / shape.stride);
  };
  return {first_from(0), first_from(shape.side)};
}

template <class Visitor>
void for_each_nchw_run(const ConvShape& shape, Visitor visit) {
  const std::int64_t out = shape.out_side();
  const std::int64_t taps = shape.window * shape.window;
  for (std::int64_t tap = 0; tap < taps; ++tap) {
    const std::int64_t down = tap / shape.window - shape.padding();
    const std::int64_t across = tap % shape.window - shape.padding();
    const auto [top, bottom] = outputs_inside(shape, tap / shape.window);
    const auto [left, right] = outputs_inside(shape, tap % shape.window);
    for (std::int64_t channel = 0; left < right && channel < shape.group_channels(); ++channel) {
      for (std::int64_t row = top; row < bottom; ++row) {
        const std::int64_t image_row = channel * shape.side + row * shape.stride + down;
        visit(Run{((channel * taps + tap) * out + row) * out + left,
                  image_row * shape.side + left * shape.stride + across, shape.stride,
                  right - left});
      }
    }
  }
}

template <class Visitor>
void for_each_nhwc_run(const ConvShape& shape, Visitor visit) {
  const std::int64_t out = shape.out_side();
  for (std::int64_t position = 0; position < out * out; ++position) {
    const std::int64_t top = position / out * shape.stride - shape.padding();
    const std::int64_t left = position % out * shape.stride - shape.padding();
    const std::int64_t first = std::max<std::int64_t>(0, -left);
    const std::int64_t end = std::min(shape.window, shape.side - left);
    for (std::int64_t row = std::max<std::int64_t>(0, -top);
         row < std::min(shape.window, shape.side - top); ++row) {
      visit(Run{((position * shape.window + row) * shape.window + first) * shape.channels,
                ((top + row) * shape.side + left + first) * shape.channels, 1,
                (end - first) * shape.channels});
    }
  }
}

class Im2col final : public ConvOperation {
 public:
  Im2col(ConvTensors all, Gemm gemm)
      : ConvOperation(std::move(all)),
        gemm_(std::move(gemm)),
        conv_(tensors().conv),
        nchw_(conv_.layout == Layout::nchw),
        filters_(conv_.shape.group_filters()),
        positions_(conv_.extents(ConvRole::y).positions()),
        taps_(conv_.extents(ConvRole::w).item_stride()) {}

  Status allocate() {
    const auto windows = FloatBuffer::allocate(unfolds() ? taps_ * positions_ : 1);
    if (!windows) return windows.error();
    const bool adds = conv_.pass == Pass::backward_filter;
    const auto addend = FloatBuffer::allocate(adds ? filters_ * taps_ : 1);
    if (!addend) return addend.error();
    windows_ = *windows;
    addend_ = *addend;
    return Done{};
  }

  Result<double> run(int repeats) override {
    return time_on_host(repeats, [this] { return convolve(); });
  }

 private:
  using Floats = std::span<float>;

  // Otherwise the image is that matrix already.
  bool unfolds() const { return conv_.shape.window > 1 || conv_.shape.stride > 1; }

  Floats part(ConvRole role, std::int64_t index, std::int64_t parts) const {
    const Floats all = tensors()[role].floats();
    return all.subspan(index * (all.size() / parts), all.size() / parts);
  }

  Status convolve() {
    const std::int64_t groups = conv_.shape.groups;
    const std::int64_t parts = conv_.shape.batch * groups;
    for (std::int64_t index = 0; index < parts; ++index) {
      const Floats x = part(ConvRole::x, index, parts);
      const Floats w = part(ConvRole::w, index % groups, groups);
      const Floats y = part(ConvRole::y, index, parts);
      Status done = conv_.pass == Pass::forward         ? forward(x, w, y)
                    : conv_.pass == Pass::backward_data ? backward_data(x, w, y)
                                                        : backward_filter(x, w, y, index < groups);
      if (!done) return done;
    }
    return Done{};
  }

  template <class Visitor>
  void for_each_run(Visitor visit) const {
    nchw_ ? for_each_nchw_run(conv_.shape, visit) : for_each_nhwc_run(conv_.shape, visit);
  }

  // The padding's places are never written, and so stay zero.
  Floats unfold(Floats image) const {
    if (!unfolds()) return image;
    float* const matrix = windows_.span().data();
    for_each_run([&](const Run& run) {
      const float* const from = &image[run.in_image];
      if (run.step == 1) {
        std::copy_n(from, run.count, matrix + run.in_matrix);
        return;
      }
      for (std::int64_t at = 0; at < run.count; ++at) {
        matrix[run.in_matrix + at] = from[at * run.step];
      }
    });
    return windows_.span();
  }

  void fold(Floats image) const {
    std::ranges::fill(image, 0.0F);
    const float* const matrix = windows_.span().data();
    for_each_run([&](const Run& run) {
      float* const to = &image[run.in_image];
      if (run.step == 1) return add_scaled(matrix + run.in_matrix, 1.0F, run.count, to);
      for (std::int64_t at = 0; at < run.count; ++at) {
        to[at * run.step] += matrix[run.in_matrix + at];
      }
    });
  }

  Status forward(Floats x, Floats w, Floats y) const {
    return nchw_ ? gemm_({{filters_, positions_, taps_}, w, unfold(x), y})
                 : gemm_({{positions_, filters_, taps_, false, true}, unfold(x), w, y});
  }

  Status backward_data(Floats dx, Floats w, Floats dy) const {
    const Floats matrix = unfolds() ? windows_.span() : dx;
    Status done = nchw_ ? gemm_({{taps_, positions_, filters_, true, false}, w, dy, matrix})
                        : gemm_({{positions_, taps_, filters_}, dy, w, matrix});
    if (done && unfolds()) fold(dx);
    return done;
  }

  Status backward_filter(Floats x, Floats dw, Floats dy, bool first_image) const {
    const Floats product = first_image ? dw : addend_.span();
    Status done = gemm_({{filters_, taps_, positions_, !nchw_, nchw_}, dy, unfold(x), product});
    if (done && !first_image) add_scaled(product.data(), 1.0F, filters_ * taps_, dw.data());
    return done;
  }

  Gemm gemm_;
  Conv conv_;
  bool nchw_;
  std::int64_t filters_;  // Of one group, like the next two.
  std::int64_t positions_;
  std::int64_t taps_;
  FloatBuffer windows_;
  FloatBuffer addend_;
};

Result<Prepared> prepare(const Conv& conv, const Gemm& gemm) {
  if (conv.dtype != Dtype::f32) return skipped("im2col multiplies only in f32");
  if (conv.tuning != ConvTuning::none) return skipped("im2col has nothing to tune");
  if (conv.shape.groups > 1 && conv.layout == Layout::nhwc) {
    return skipped("im2col needs each group in one piece, which NHWC does not give");
  }
  auto tensors = ConvTensors::allocate(conv);
  if (!tensors) return tensors.error();
  auto operation = std::make_unique<Im2col>(*std::move(tensors), gemm);
  if (const Status made = operation->allocate(); !made) return made.error();
  return Prepared{.operation = std::move(operation), .algorithm = "im2col"};
}

Engine im2col_engine(BackendDescription description, Gemm gemm) {
  return conv_engine(std::move(description),
                     [gemm = std::move(gemm)](const Conv& conv) { return prepare(conv, gemm); });
}

}  // namespace

Result<Engine> open_builtin_conv(const BackendRequest& request) {
  const auto chosen = choose_micro_kernel(request.kernel, detect_cpu());
  if (!chosen) return chosen.error();
  const MicroKernel& kernel = **chosen;
  const auto sgemm = std::make_shared<Sgemm>(kernel, choose_blocks(kernel), request.threads);
  return im2col_engine(
      {.implementation = std::string("built-in ") + kernel.title, .threads = sgemm->threads()},
      [sgemm](const GemmOperands& operands) { return sgemm->multiply(operands); });
}

Result<Engine> open_openblas_conv(const BackendRequest& request) {
  const auto library = open_openblas_library(request);
  if (!library) return library.error();
  return im2col_engine(library->description, [sgemm = library->sgemm](const GemmOperands& all) {
    sgemm(all.shape, all.a.data(), all.b.data(), all.c.data());
    return Status(Done{});
  });
}

}  // namespace gpuvet
