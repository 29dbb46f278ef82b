#include "kernels/workloads/conv/contraction.h"

namespace gpuvet {
namespace {

// In one dimension, x = y * stride + w - padding. Calls visit(first, second) for each solution
// in which the output's coordinate is `at`.
template <class Visitor>
void for_each_meeting(const Conv& conv, std::int64_t at, Visitor visit) {
  const ConvShape& shape = conv.shape;
  const std::int64_t out_side = shape.out_side();
  if (conv.pass == Pass::backward_data) {
    for (std::int64_t w = (at + shape.padding()) % shape.stride; w < shape.window;
         w += shape.stride) {
      const std::int64_t y = (at + shape.padding() - w) / shape.stride;
      if (y >= 0 && y < out_side) visit(y, w);
    }
    return;
  }
  const bool forward = conv.pass == Pass::forward;
  for (std::int64_t second = 0; second < (forward ? shape.window : out_side); ++second) {
    const std::int64_t x =
        (forward ? at * shape.stride + second : second * shape.stride + at) - shape.padding();
    if (x >= 0 && x < shape.side) visit(x, second);
  }
}

}  // namespace

ConvAxes axes_of(Pass pass) {
  using enum ConvAxis;
  if (pass == Pass::forward) return {image, filter, channel};
  if (pass == Pass::backward_data) return {image, channel, filter};
  return {channel, filter, image};
}

std::int64_t length_of(const ConvShape& shape, ConvAxis axis) {
  if (axis == ConvAxis::image) return shape.batch;
  return axis == ConvAxis::channel ? shape.group_channels() : shape.group_filters();
}

ConvShape with_length(ConvShape shape, ConvAxis axis, std::int64_t length) {
  if (axis == ConvAxis::image) shape.batch = length;
  if (axis == ConvAxis::channel) shape.channels = length * shape.groups;
  if (axis == ConvAxis::filter) shape.filters = length * shape.groups;
  return shape;
}

ConvStrides strides_of(const Conv& conv, ConvRole role) {
  const ConvExtents extents = conv.extents(role);
  const ConvAxis of_items = role == ConvRole::w ? ConvAxis::filter : ConvAxis::image;
  const ConvAxes axes = axes_of(conv.pass);
  const bool items_are_rows = of_items == (role == conv.second_input() ? axes.j : axes.i);
  const std::int64_t all_groups =
      role == ConvRole::w ? extents.size() : extents.channels * extents.channel_stride();
  return {.group = all_groups / conv.shape.groups,
          .row = items_are_rows ? extents.item_stride() : extents.channel_stride(),
          .column = items_are_rows ? extents.channel_stride() : extents.item_stride(),
          .position = extents.position_stride()};
}

void find_taps(const Conv& conv, std::int64_t position, std::vector<Tap>& taps) {
  const std::int64_t side = conv.extents(conv.output()).side;
  const std::int64_t first_side = conv.extents(conv.first_input()).side;
  const std::int64_t second_side = conv.extents(conv.second_input()).side;
  const std::int64_t column = position % side;
  taps.clear();
  for_each_meeting(conv, position / side, [&](std::int64_t first_row, std::int64_t second_row) {
    for_each_meeting(conv, column, [&](std::int64_t first, std::int64_t second) {
      taps.push_back({first_row * first_side + first, second_row * second_side + second});
    });
  });
}

}  // namespace gpuvet
