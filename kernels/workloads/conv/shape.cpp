#include "kernels/workloads/conv/shape.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "kernels/common/tensor.h"

namespace gpuvet {
namespace {

constexpr std::int64_t max_size = 1 << 15;  // So that the product of four cannot overflow.
constexpr std::int64_t max_elements = std::numeric_limits<std::int32_t>::max();

std::optional<Conv> with_variant(Conv conv, const std::string& variant) {
  for (const Pass pass : {Pass::forward, Pass::backward_data, Pass::backward_filter}) {
    for (const Layout layout : {Layout::nchw, Layout::nhwc}) {
      for (const auto tuning : {ConvTuning::none, ConvTuning::searched, ConvTuning::own_layout}) {
        conv = {conv.shape, pass, layout, conv.dtype, tuning};
        if (conv.variant() == variant) return conv;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

double ConvShape::flops() const {
  return 2 * static_cast<double>(batch * filters * out_side() * out_side()) *
         static_cast<double>(group_channels() * window * window);
}

std::string ConvShape::str() const {
  std::string text =
      fmt::format("{0}x{1}x{2}x{2} to {3}, {4}x{4}", batch, channels, side, filters, window);
  if (stride > 1) text += fmt::format("/{}", stride);
  if (groups > 1) text += groups == channels ? " depthwise" : fmt::format(" in {} groups", groups);
  return text;
}

ConvExtents Conv::extents(ConvRole role) const {
  if (role == ConvRole::x) return {shape.batch, shape.channels, shape.side, layout};
  if (role == ConvRole::w) return {shape.filters, shape.group_channels(), shape.window, layout};
  return {shape.batch, shape.filters, shape.out_side(), layout};
}

ConvRole Conv::output() const {
  if (pass == Pass::forward) return ConvRole::y;
  return pass == Pass::backward_data ? ConvRole::x : ConvRole::w;
}

std::int64_t Conv::terms() const {
  if (pass == Pass::forward) return shape.group_channels() * shape.window * shape.window;
  if (pass == Pass::backward_filter) return shape.batch * shape.out_side() * shape.out_side();
  const std::int64_t taps = (shape.window + shape.stride - 1) / shape.stride;
  return shape.group_filters() * taps * taps;
}

std::uint64_t Conv::bytes() const {
  return element_bytes(dtype) *
         (extents(ConvRole::x).size() + extents(ConvRole::w).size() + extents(ConvRole::y).size());
}

std::string Conv::variant() const {
  std::string text = name_of(pass) + (layout == Layout::nchw ? " NCHW" : " NHWC");
  if (tuning == ConvTuning::searched) text += ", searched";
  if (tuning == ConvTuning::own_layout) text += ", own layout";
  return text;
}

Task conv_task(const Conv& conv, std::string label) {
  const auto& [batch, channels, side, filters, window, stride, groups] = conv.shape;
  return {.workload = Workload::conv,
          .dtype = conv.dtype,
          .label = std::move(label),
          .variant = conv.variant(),
          .sizes = {batch, channels, side, filters, window, stride, groups}};
}

Result<Conv> conv_of(const Task& task) {
  const auto& sizes = task.sizes;
  const auto allowed = [](std::int64_t size) { return size >= 1 && size <= max_size; };
  if (sizes.size() != 7 || !std::ranges::all_of(sizes, allowed)) {
    return Error{fmt::format("a convolution has 7 sizes, each from 1 to {}", max_size)};
  }
  const ConvShape shape{sizes[0], sizes[1], sizes[2], sizes[3], sizes[4], sizes[5], sizes[6]};
  if (shape.channels % shape.groups != 0 || shape.filters % shape.groups != 0) {
    return Error{"a convolution's groups must divide its channels and its filters"};
  }
  const auto conv = with_variant({.shape = shape, .dtype = task.dtype}, task.variant);
  if (!conv) return Error{"a convolution has no variant \"" + task.variant + "\""};
  for (const ConvRole role : {ConvRole::x, ConvRole::w, ConvRole::y}) {
    if (conv->extents(role).size() <= max_elements) continue;
    return Error{fmt::format("a convolution's tensor has at most {} elements", max_elements)};
  }
  return *conv;
}

}  // namespace gpuvet
