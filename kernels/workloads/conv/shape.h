#pragma once

#include <cstdint>
#include <string>

#include "core/base/fields.h"
#include "core/base/result.h"
#include "kernels/task.h"

namespace gpuvet {

GPUVET_ENUM(Pass, forward, backward_data, backward_filter)
// A filter is stored as its images are: KCRS beside NCHW, and KRSC beside NHWC.
GPUVET_ENUM(Layout, nchw, nhwc)

enum class ConvTuning {
  none,
  searched,    // cuDNN times its algorithms, and the fastest is used.
  own_layout,  // oneDNN chooses the layout of the images as well as that of the filter.
};

// A dense tensor of images or of filters. `positions` is its height times its width.
struct ConvExtents {
  std::int64_t items = 0;
  std::int64_t channels = 0;
  std::int64_t side = 0;
  Layout layout = Layout::nchw;

  std::int64_t positions() const { return side * side; }
  std::int64_t size() const { return items * item_stride(); }
  std::int64_t item_stride() const { return channels * positions(); }
  std::int64_t channel_stride() const { return layout == Layout::nchw ? positions() : 1; }
  std::int64_t position_stride() const { return layout == Layout::nchw ? 1 : channels; }
};

// A cross-correlation of square images with square filters, padded by half of the filter.
struct ConvShape {
  std::int64_t batch = 1;
  std::int64_t channels = 1;
  std::int64_t side = 1;
  std::int64_t filters = 1;
  std::int64_t window = 1;
  std::int64_t stride = 1;
  std::int64_t groups = 1;

  std::int64_t padding() const { return window / 2; }
  std::int64_t out_side() const { return (side + 2 * padding() - window) / stride + 1; }
  std::int64_t group_channels() const { return channels / groups; }
  std::int64_t group_filters() const { return filters / groups; }
  // Of the direct algorithm, padding included. It is the same for each pass.
  double flops() const;
  // "32x128x56x56 to 128, 3x3/2".
  std::string str() const;
};

// The forward pass makes y from x and w. A backward pass reads y, and makes x or w.
enum class ConvRole { x, w, y };

struct Conv {
  ConvShape shape;
  Pass pass = Pass::forward;
  Layout layout = Layout::nchw;
  Dtype dtype = Dtype::f32;
  ConvTuning tuning = ConvTuning::none;

  ConvExtents extents(ConvRole role) const;
  ConvRole first_input() const { return pass == Pass::backward_data ? ConvRole::y : ConvRole::x; }
  ConvRole second_input() const {
    return pass == Pass::backward_filter ? ConvRole::y : ConvRole::w;
  }
  ConvRole output() const;
  // The most products that one element of the output adds up.
  std::int64_t terms() const;
  // Of the three tensors.
  std::uint64_t bytes() const;
  // "backward-data NHWC, searched".
  std::string variant() const;
};

// A task's sizes are the members of ConvShape, in their order.
Task conv_task(const Conv& conv, std::string label);
Result<Conv> conv_of(const Task& task);

}  // namespace gpuvet
