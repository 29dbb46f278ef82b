// Checksums point at the blocks of the output that look worst. In each, the worst row is found by
// its own checksum and recomputed in double precision. Only a recomputed element can fail, so
// rounding in a checksum accuses nobody.

#include "kernels/workloads/conv/conv_verify.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <utility>

#include "kernels/workloads/conv/checksums.h"
#include "kernels/workloads/conv/floats.h"

namespace gpuvet {
namespace {

// With long sums, one block takes as much reading as the checksums do.
std::size_t recomputed_blocks(const Conv& conv) { return conv.terms() > 8192 ? 1 : 3; }

struct Block {
  std::int64_t group = 0;
  std::int64_t row = 0;
  std::int64_t column = 0;
  std::int64_t position = 0;
  double discrepancy = 0;
};

std::int64_t offset(const ConvStrides& strides, std::int64_t group, std::int64_t row,
                    std::int64_t column, std::int64_t position) {
  return group * strides.group + row * strides.row + column * strides.column +
         position * strides.position;
}

std::string name_of_element(const Conv& conv, std::int64_t index) {
  constexpr std::array names{"y", "dx", "dw"};
  const ConvExtents extents = conv.extents(conv.output());
  const std::int64_t position = index / extents.position_stride() % extents.positions();
  return fmt::format("{}[{}][{}][{}][{}]", names[static_cast<int>(conv.pass)],
                     index / extents.item_stride(),
                     index / extents.channel_stride() % extents.channels, position / extents.side,
                     position % extents.side);
}

// Of term(0) to term(count - 1), in four parts so that additions overlap.
template <class Term>
double sum_of(std::int64_t count, Term term) {
  std::array<double, 4> sums{};
  std::int64_t at = 0;
  for (; at + 4 <= count; at += 4) {
    sums = {sums[0] + term(at), sums[1] + term(at + 1), sums[2] + term(at + 2),
            sums[3] + term(at + 3)};
  }
  for (; at < count; ++at) sums[0] += term(at);
  return sums[0] + sums[1] + sums[2] + sums[3];
}

class Verifier {
 public:
  Verifier(const ConvTensors& tensors, const Folding& folding)
      : tensors_(tensors),
        conv_(tensors.conv),
        folding_(folding),
        terms_(length_of(conv_.shape, axes_of(conv_.pass).t)),
        first_sums_(folding.fold(tensors[conv_.first_input()], conv_.first_input())),
        second_sums_(folding.fold(tensors[conv_.second_input()], conv_.second_input())),
        of_first_sums_(strides_of(folding.folded, conv_.first_input())),
        of_second_sums_(strides_of(folding.folded, conv_.second_input())),
        of_output_(strides_of(conv_, conv_.output())) {}

  // Worst first. One element past its tolerance takes a block past `harmless`.
  std::vector<Block> worst_blocks(const std::vector<double>& found) const {
    const double harmless =
        conv_tolerance(tensors_, 0) * AxisFold::min_weight * AxisFold::min_weight / 2;
    const ConvStrides of_found = strides_of(folding_.folded, conv_.output());
    const std::int64_t positions = conv_.extents(conv_.output()).positions();
    const std::int64_t rows = folding_.i.blocks();
    const std::int64_t columns = folding_.j.blocks();
    std::vector<Block> worst;
    std::vector<Tap> taps;
    for (std::int64_t position = 0; position < positions; ++position) {
      find_taps(conv_, position, taps);
      for (std::int64_t group = 0; group < conv_.shape.groups; ++group) {
        for (std::int64_t row = 0; row < rows; ++row) {
          for (std::int64_t column = 0; column < columns; ++column) {
            Block block{group, row, column, position};
            block.discrepancy = std::abs(found[offset(of_found, group, row, column, position)] -
                                         predict(block, taps));
            if (block.discrepancy > harmless) keep_if_worse(worst, block);
          }
        }
      }
    }
    return worst;
  }

  std::optional<Mismatch> recompute(const Block& block) const {
    std::vector<Tap> taps;
    find_taps(conv_, block.position, taps);
    const std::int64_t row = worst_row(block, taps);
    const ConvStrides of_first = strides_of(conv_, conv_.first_input());
    const FloatReader first(tensors_[conv_.first_input()]);
    const auto [begin, end] = span_of(folding_.j, block.column);
    const std::vector<double> wanted =
        rows_times(conv_.second_input(), block.group, begin, end, taps,
                   [&](std::int64_t term, const Tap& tap) {
                     return first.at(offset(of_first, block.group, row, term, tap.first));
                   });
    for (std::int64_t column = begin; column < end; ++column) {
      const std::int64_t index = offset(of_output_, block.group, row, column, block.position);
      const double found = tensors_.output().at(index);
      const double right = wanted[column - begin];
      const double allowed = conv_tolerance(tensors_, right);
      if (std::abs(found - right) <= allowed) continue;
      return Mismatch{
          MeasurementFault::wrong_value,
          fmt::format("{} is {:.9g} and should be {:.9g} {}", name_of_element(conv_, index), found,
                      right, allowed == 0 ? "exactly" : fmt::format("within {:.2g}", allowed))};
    }
    return std::nullopt;
  }

 private:
  void keep_if_worse(std::vector<Block>& worst, const Block& block) const {
    if (worst.size() == recomputed_blocks(conv_)) {
      if (block.discrepancy <= worst.back().discrepancy) return;
      worst.pop_back();
    }
    worst.insert(
        std::ranges::upper_bound(worst, block.discrepancy, std::greater{}, &Block::discrepancy),
        block);
  }

  static std::pair<std::int64_t, std::int64_t> span_of(const AxisFold& fold, std::int64_t block) {
    return {block * fold.block, std::min(fold.length, (block + 1) * fold.block)};
  }

  double predict(const Block& block, const std::vector<Tap>& taps) const {
    const double* first = &first_sums_[offset(of_first_sums_, block.group, block.row, 0, 0)];
    const double* second = &second_sums_[offset(of_second_sums_, block.group, block.column, 0, 0)];
    const ConvStrides a = of_first_sums_;
    const ConvStrides b = of_second_sums_;
    const auto product = [&](std::int64_t term, Tap tap) {
      return first[term * a.column + tap.first * a.position] *
             second[term * b.column + tap.second * b.position];
    };
    double sum = 0;
    // The longer loop goes inside.
    if (std::ssize(taps) > terms_) {
      for (std::int64_t term = 0; term < terms_; ++term) {
        sum += sum_of(std::ssize(taps), [&](std::int64_t at) { return product(term, taps[at]); });
      }
      return sum;
    }
    for (const Tap tap : taps) {
      sum += sum_of(terms_, [&](std::int64_t term) { return product(term, tap); });
    }
    return sum;
  }

  // For each of these rows of an input, the sum of its products with other(term, tap).
  template <class Other>
  std::vector<double> rows_times(ConvRole role, std::int64_t group, std::int64_t begin,
                                 std::int64_t end, const std::vector<Tap>& taps,
                                 Other other) const {
    FloatReader reader(tensors_[role]);
    const ConvStrides strides = strides_of(conv_, role);
    const bool is_first = role == conv_.first_input();
    std::vector<double> sums(end - begin);
    for (std::int64_t term = 0; term < terms_; ++term) {
      for (const Tap& tap : taps) {
        const double factor = other(term, tap);
        if (factor == 0) continue;
        const std::int64_t at =
            offset(strides, group, begin, term, is_first ? tap.first : tap.second);
        add_scaled(reader.gather(at, strides.row, end - begin), factor, end - begin, sums.data());
      }
    }
    return sums;
  }

  std::int64_t worst_row(const Block& block, const std::vector<Tap>& taps) const {
    const auto [begin, end] = span_of(folding_.i, block.row);
    const auto [first_column, end_column] = span_of(folding_.j, block.column);
    std::vector<double> errors = rows_times(
        conv_.first_input(), block.group, begin, end, taps, [&](std::int64_t term, const Tap& tap) {
          return second_sums_[offset(of_second_sums_, block.group, block.column, term, tap.second)];
        });
    for (std::int64_t row = begin; row < end; ++row) {
      for (std::int64_t column = first_column; column < end_column; ++column) {
        const std::int64_t index = offset(of_output_, block.group, row, column, block.position);
        errors[row - begin] -= folding_.j.weights[column] * tensors_.output().at(index);
      }
    }
    const auto size = [](double error) { return std::abs(error); };
    return begin + (std::ranges::max_element(errors, {}, size) - errors.begin());
  }

  const ConvTensors& tensors_;
  const Conv& conv_;
  const Folding& folding_;
  std::int64_t terms_;
  std::vector<double> first_sums_;
  std::vector<double> second_sums_;
  ConvStrides of_first_sums_;
  ConvStrides of_second_sums_;
  ConvStrides of_output_;
};

std::optional<Mismatch> find_not_finite(const ConvTensors& tensors) {
  const Tensor& output = tensors.output();
  const auto found = output.find_not_finite();
  if (!found) return std::nullopt;
  return Mismatch{
      MeasurementFault::not_finite,
      fmt::format("{} is {} (not finite: {} of {} elements)",
                  name_of_element(tensors.conv, static_cast<std::int64_t>(found->first)),
                  std::isnan(output.at(found->first)) ? "NaN" : "infinite", found->count,
                  output.size())};
}

}  // namespace

// The worst-case bound on a sum of 100,000 products is larger than the sum. So this is a bound on
// roundings that are independent, with a wide margin, in shares of a typical output.
double conv_tolerance(const ConvTensors& tensors, double wanted) {
  const bool direct = tensors.arithmetic == ConvArithmetic::direct;
  if (direct && tensors.inputs == Inputs::exact) return 0;
  constexpr double single = 0x1p-24;
  const auto terms = static_cast<double>(tensors.conv.terms());
  const double adding = 32 * single * std::sqrt(terms);
  const Dtype dtype = tensors.conv.dtype;
  if (dtype == Dtype::f32) return (adding + (direct ? 0 : 0x1p-10)) * tensors.typical_output;
  // Tensor cores round toward zero as they add, so their errors do not cancel.
  const double truncating = single * terms;
  // The inputs of tf32 need no rounding, but their transforms do.
  const double unit = unit_roundoff(direct ? result_type(dtype) : dtype);
  return (adding + truncating + (direct ? 32 : 512) * unit) * tensors.typical_output +
         4 * unit * std::abs(wanted);
}

std::optional<Mismatch> verify_conv(const ConvTensors& tensors) {
  const Folding folding(tensors.conv);
  const std::vector<double> found = folding.fold(tensors.output(), tensors.conv.output());
  // No finite elements can overflow a sum in double precision.
  if (!std::ranges::all_of(found, [](double sum) { return std::isfinite(sum); })) {
    return find_not_finite(tensors);
  }
  const Verifier verifier(tensors, folding);
  std::vector<Block> blocks = verifier.worst_blocks(found);
  // What TF32 drops is alike in all elements, and can cancel in a checksum to below a transform's
  // tolerance. It is largest in the middle, where no product is padding.
  if (tensors.arithmetic == ConvArithmetic::transformed) {
    const std::int64_t side = tensors.conv.extents(tensors.conv.output()).side;
    blocks.push_back({.position = side / 2 * (side + 1)});
  }
  for (const Block& block : blocks) {
    if (auto mismatch = verifier.recompute(block)) return mismatch;
  }
  return std::nullopt;
}

}  // namespace gpuvet
