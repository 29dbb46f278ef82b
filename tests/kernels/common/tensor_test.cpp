#include "kernels/common/tensor.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

#include "tests/sim/elements.h"

namespace gpuvet {
namespace {

// The simulator's conversions are written another way.
TEST(Tensor, ReadsAndRoundsEveryHalfValueAsTheSimulatorDoes) {
  for (const auto& [dtype, format] :
       {std::pair{Dtype::f16, sim::Format::f16}, {Dtype::bf16, sim::Format::bf16}}) {
    const Tensor tensor = *Tensor::allocate(dtype, 2);
    const sim::Elements same{static_cast<std::byte*>(tensor.data()), format};
    for (int bits = 0; bits < 0x10000; ++bits) {
      *static_cast<std::uint16_t*>(tensor.data()) = static_cast<std::uint16_t>(bits);
      const double value = tensor.at(0);
      ASSERT_EQ(tensor.find_not_finite().has_value(), std::isnan(same.get(0))) << bits;
      if (!std::isfinite(value) || std::abs(value) > 60000) continue;
      ASSERT_EQ(value, same.get(0)) << bits;
      for (const double steps : {0.0, 0.4, 1.0, 1.6}) {
        const double near = static_cast<float>(value * (1 + steps * unit_roundoff(dtype)));
        tensor.set(0, near);
        same.set(1, near);
        ASSERT_EQ(tensor.at(0), tensor.at(1)) << bits << " " << steps;
      }
    }
  }
}

TEST(Tensor, AnOverflowOfF16IsInfinite) {
  const Tensor tensor = *Tensor::allocate(Dtype::f16, 1);
  tensor.set(0, 65504);
  EXPECT_EQ(tensor.at(0), 65504);
  tensor.set(0, -70000);
  EXPECT_EQ(tensor.at(0), -INFINITY);
}

TEST(Tensor, Tf32InputsHaveNothingForTheHardwareToCutOff) {
  const Tensor tensor = *Tensor::allocate(Dtype::tf32, 1000);
  tensor.fill_random(RandomBits(1));
  for (const float value : tensor.floats()) ASSERT_EQ(value, sim::cut_to_tf32(value));
}

}  // namespace
}  // namespace gpuvet
