#include "kernels/workloads/conv/checksums.h"

#include <algorithm>
#include <array>

#include "kernels/workloads/conv/floats.h"

namespace gpuvet {
namespace {

constexpr std::int64_t block_rows = 32;

// The outputs in one checksum. More are cheaper to predict, but their rounding hides more.
std::int64_t block_elements(const Conv& conv) { return conv.dtype == Dtype::f32 ? 2048 : 1024; }

std::int64_t columns_of_block(const Conv& conv) {
  const ConvAxes axes = axes_of(conv.pass);
  const std::int64_t rows = std::min(length_of(conv.shape, axes.i), block_rows);
  return std::min(length_of(conv.shape, axes.j), block_elements(conv) / rows);
}

// Where each item, or each channel, of a tensor goes.
struct Bins {
  std::vector<std::int64_t> bin;
  std::vector<double> weight;
  bool kept = false;  // Each is its own bin, with a weight of 1.
};

Bins bins_of(const Folding& folding, ConvAxis axis, std::int64_t count) {
  const ConvAxes axes = axes_of(folding.conv.pass);
  const AxisFold& fold = axis == axes.i ? folding.i : folding.j;
  Bins bins{.kept = axis == axes.t};
  for (std::int64_t index = 0; index < count; ++index) {
    const std::int64_t within = index % fold.length;
    const std::int64_t bin = index / fold.length * fold.blocks() + within / fold.block;
    bins.bin.push_back(bins.kept ? index : bin);
    bins.weight.push_back(bins.kept ? 1 : fold.weights[within]);
  }
  return bins;
}

// Adds the channels of one position to their bins.
void add_binned(const float* values, double factor, const Bins& bins, double* sums) {
  const std::int64_t count = std::ssize(bins.bin);
  if (bins.kept) return add_scaled(values, factor, count, sums);
  const double* const weights = bins.weight.data();
  for (std::int64_t at = 0; at < count;) {
    const std::int64_t bin = bins.bin[at];
    std::array<double, 4> parts{};
    for (; at + 4 <= count && bins.bin[at + 3] == bin; at += 4) {
      parts = {parts[0] + weights[at] * values[at], parts[1] + weights[at + 1] * values[at + 1],
               parts[2] + weights[at + 2] * values[at + 2],
               parts[3] + weights[at + 3] * values[at + 3]};
    }
    for (; at < count && bins.bin[at] == bin; ++at) parts[0] += weights[at] * values[at];
    sums[bin] += factor * (parts[0] + parts[1] + parts[2] + parts[3]);
  }
}

}  // namespace

// The weights are integers, which keep the checksums of exact inputs exact. They are close to each
// other, so that no element counts for little, and random, so that errors do not cancel.
AxisFold::AxisFold(std::int64_t axis_length, std::int64_t block_length, std::uint64_t seed)
    : length(axis_length), block(std::min(axis_length, block_length)), weights(axis_length) {
  RandomBits random(seed);
  for (double& weight : weights) {
    weight = static_cast<double>(random.next_signed(static_cast<std::int64_t>(min_weight), 127));
  }
}

Folding::Folding(const Conv& original)
    : conv(original),
      i(length_of(conv.shape, axes_of(conv.pass).i), block_elements(conv) / columns_of_block(conv),
        1),
      j(length_of(conv.shape, axes_of(conv.pass).j), columns_of_block(conv), 2),
      folded(conv) {
  const ConvAxes axes = axes_of(conv.pass);
  folded.shape = with_length(with_length(conv.shape, axes.i, i.blocks()), axes.j, j.blocks());
}

std::vector<double> Folding::fold(const Tensor& tensor, ConvRole role) const {
  const ConvExtents from = conv.extents(role);
  const ConvExtents to = folded.extents(role);
  const Bins items =
      bins_of(*this, role == ConvRole::w ? ConvAxis::filter : ConvAxis::image, from.items);
  const Bins channels =
      bins_of(*this, role == ConvRole::y ? ConvAxis::filter : ConvAxis::channel, from.channels);

  // A line is contiguous: the channels of one position, or the positions of one channel.
  const bool line_of_channels = from.channel_stride() == 1;
  const std::int64_t length = line_of_channels ? from.channels : from.positions();
  const std::int64_t lines = from.item_stride() / length;
  FloatReader reader(tensor);
  std::vector<double> sums(to.size());
  for (std::int64_t item = 0; item < from.items; ++item) {
    double* const of_item = &sums[items.bin[item] * to.item_stride()];
    for (std::int64_t line = 0; line < lines; ++line) {
      const float* const values = reader.gather((item * lines + line) * length, 1, length);
      if (line_of_channels) {
        add_binned(values, items.weight[item], channels, of_item + line * to.channels);
      } else {
        add_scaled(values, items.weight[item] * channels.weight[line], length,
                   of_item + channels.bin[line] * length);
      }
    }
  }
  return sums;
}

}  // namespace gpuvet
