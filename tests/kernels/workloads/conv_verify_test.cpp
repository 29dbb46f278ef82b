// Verification, against a convolution that is written here in the plainest way.

#include <bit>

#include "tests/kernels/conv_checks.h"

namespace gpuvet {
namespace {

using testing::HasSubstr;

std::int64_t index_in(const ConvExtents& box, std::int64_t item, std::int64_t channel,
                      std::int64_t row, std::int64_t column) {
  return box.layout == Layout::nchw
             ? ((item * box.channels + channel) * box.side + row) * box.side + column
             : ((item * box.side + row) * box.side + column) * box.channels + channel;
}

// Calls visit({x, w, y}) with the three elements of each product.
template <class Visitor>
void for_each_product(const Conv& conv, Visitor visit) {
  const ConvShape& shape = conv.shape;
  const ConvExtents x = conv.extents(ConvRole::x);
  const ConvExtents w = conv.extents(ConvRole::w);
  const ConvExtents y = conv.extents(ConvRole::y);
  for (std::int64_t place = 0; place < y.positions() * w.positions(); ++place) {
    const std::int64_t out = place / w.positions();
    const std::int64_t tap = place % w.positions();
    const std::int64_t row = out / y.side * shape.stride + tap / w.side - shape.window / 2;
    const std::int64_t column = out % y.side * shape.stride + tap % w.side - shape.window / 2;
    if (row < 0 || row >= x.side || column < 0 || column >= x.side) continue;
    for (std::int64_t plane = 0; plane < y.items * y.channels; ++plane) {
      const std::int64_t image = plane / y.channels;
      const std::int64_t filter = plane % y.channels;
      const std::int64_t first = filter / (shape.filters / shape.groups) * w.channels;
      for (std::int64_t channel = 0; channel < w.channels; ++channel) {
        visit(std::array{index_in(x, image, first + channel, row, column),
                         index_in(w, filter, channel, tap / w.side, tap % w.side),
                         index_in(y, image, filter, out / y.side, out % y.side)});
      }
    }
  }
}

float unchanged(float value) { return value; }

ConvTensors convolved(const Conv& conv, Inputs inputs, std::uint64_t seed,
                      float (*read)(float) = unchanged,
                      ConvArithmetic arithmetic = ConvArithmetic::direct) {
  ConvTensors tensors = *ConvTensors::allocate(conv);
  tensors.arithmetic = arithmetic;
  tensors.fill(inputs, seed);
  const auto floats = [&](ConvRole role) {
    std::vector<float> values(tensors[role].size());
    for (std::size_t at = 0; at < values.size(); ++at) {
      values[at] = read(static_cast<float>(tensors[role].at(at)));
    }
    return values;
  };
  const std::vector<float> first = floats(conv.first_input());
  const std::vector<float> second = floats(conv.second_input());
  const std::array roles{static_cast<int>(conv.first_input()),
                         static_cast<int>(conv.second_input()), static_cast<int>(conv.output())};
  std::vector<float> sums(tensors.output().size());
  for_each_product(conv, [&](const std::array<std::int64_t, 3>& at) {
    sums[at[roles[2]]] += first[at[roles[0]]] * second[at[roles[1]]];
  });
  for (std::size_t at = 0; at < sums.size(); ++at) tensors.output().set(at, sums[at]);
  return tensors;
}

class ConvVerification : public testing::TestWithParam<Dtype> {};

TEST_P(ConvVerification, PassesRightResultsAndFindsEachElementWhenItIsSpoilt) {
  const std::vector<ConvShape> shapes{{2, 3, 4, 5, 3}, {2, 4, 5, 6, 3, 2, 2}, {2, 2, 4, 3, 1, 2}};
  for (const Conv& conv : in_every_pass_and_layout(shapes, GetParam())) {
    SCOPED_TRACE(described(conv));
    for (const Inputs inputs : {Inputs::exact, Inputs::random}) {
      const ConvTensors tensors = convolved(conv, inputs, 1);
      ASSERT_FALSE(verify_conv(tensors));
      for (std::size_t at = 0; at < tensors.output().size(); ++at) {
        expect_corruption_found(tensors, at);
      }
    }
  }
}

TEST_P(ConvVerification, PassesManySeeds) {
  for (const Conv& conv :
       in_every_pass_and_layout({{2, 5, 4, 6, 3}, {1, 1, 3, 1, 1}}, GetParam())) {
    for (int seed = 0; seed < 50; ++seed) {
      const auto mismatch =
          verify_conv(convolved(conv, seed % 4 == 0 ? Inputs::exact : Inputs::random, seed));
      ASSERT_FALSE(mismatch) << described(conv) << ": " << mismatch->detail;
    }
  }
}

TEST_P(ConvVerification, HoldsForTheLongestSumsOfTheSuite) {
  const Conv conv{{32, 2, 56, 2, 1}, Pass::backward_filter, Layout::nchw, GetParam()};
  for (const Inputs inputs : {Inputs::exact, Inputs::random}) {
    const ConvTensors tensors = convolved(conv, inputs, 2);
    ASSERT_FALSE(verify_conv(tensors));
    expect_corruption_found(tensors, 3);
  }
}

TEST_P(ConvVerification, FindsTwoElementsThatChangedPlaces) {
  const ConvTensors tensors =
      convolved({{2, 16, 3, 8, 3}, Pass::forward, Layout::nhwc, GetParam()}, Inputs::exact, 3);
  const double first = tensors.output().at(0);
  ASSERT_NE(first, tensors.output().at(1));
  tensors.output().set(0, tensors.output().at(1));
  tensors.output().set(1, first);
  EXPECT_TRUE(verify_conv(tensors));
}

INSTANTIATE_TEST_SUITE_P(, ConvVerification,
                         testing::Values(Dtype::f32, Dtype::tf32, Dtype::f16, Dtype::bf16),
                         [](const auto& test) { return name_of(test.param); });

template <std::uint32_t Added>
float as_tf32(float value) {
  return std::bit_cast<float>((std::bit_cast<std::uint32_t>(value) + Added) & 0xffffe000);
}

TEST(ConvVerificationOfF32, FailsTf32WhetherItRoundsOrCutsAndEvenWithinWinogradsTolerance) {
  for (const Conv& conv : in_every_pass_and_layout({{2, 8, 6, 8, 3}}, Dtype::f32)) {
    for (const auto arithmetic : {ConvArithmetic::direct, ConvArithmetic::transformed}) {
      EXPECT_FALSE(verify_conv(convolved(conv, Inputs::exact, 4, unchanged, arithmetic)));
      for (const auto read : {as_tf32<0>, as_tf32<0x1000>}) {
        EXPECT_TRUE(verify_conv(convolved(conv, Inputs::exact, 4, read, arithmetic)))
            << described(conv);
        EXPECT_TRUE(verify_conv(convolved(conv, Inputs::random, 4, read))) << described(conv);
      }
    }
  }
}

TEST(ConvVerificationOfF32, NamesTheElementWhateverTheLayout) {
  for (const Layout layout : {Layout::nchw, Layout::nhwc}) {
    const Conv conv{{2, 3, 5, 4, 3}, Pass::backward_data, layout};
    const ConvTensors tensors = convolved(conv, Inputs::exact, 5);
    const std::int64_t index = index_in(conv.extents(ConvRole::x), 1, 2, 3, 4);
    const auto right = static_cast<std::int64_t>(tensors.output().at(index));
    tensors.output().set(index, 0.5);
    EXPECT_EQ(verify_conv(tensors)->detail,
              "dx[1][2][3][4] is 0.5 and should be " + std::to_string(right) + " exactly");
    tensors.output().set(index, std::numeric_limits<double>::infinity());
    EXPECT_THAT(verify_conv(tensors)->detail,
                HasSubstr("dx[1][2][3][4] is infinite (not finite: 1 of 150 elements)"));
  }
}

}  // namespace
}  // namespace gpuvet
