#pragma once

// What the tests of each backend of convolution share.

#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <vector>

#include "kernels/workloads/conv/conv_verify.h"
#include "kernels/workloads/conv/operation.h"

namespace gpuvet {

// Each has something that the others lack: blocks of checksums that are cut short, a stride that
// skips pixels, a window wider than the image, one channel a group.
inline const std::vector<ConvShape> awkward_conv_shapes{
    {2, 8, 7, 8, 3},       {34, 67, 2, 69, 3}, {2, 3, 13, 5, 7, 2}, {3, 5, 6, 4, 1},
    {2, 6, 8, 9, 1, 2},    {2, 4, 8, 6, 3, 2}, {1, 2, 2, 3, 7, 1},  {3, 10, 5, 10, 3, 1, 10},
    {2, 6, 5, 9, 3, 2, 3}, {1, 1, 1, 1, 1}};

inline std::vector<Conv> in_every_pass_and_layout(const std::vector<ConvShape>& shapes, Dtype dtype,
                                                  ConvTuning tuning = ConvTuning::none) {
  std::vector<Conv> all;
  for (const ConvShape& shape : shapes) {
    for (const Pass pass : {Pass::forward, Pass::backward_data, Pass::backward_filter}) {
      for (const Layout layout : {Layout::nchw, Layout::nhwc}) {
        all.push_back({shape, pass, layout, dtype, tuning});
      }
    }
  }
  return all;
}

inline std::string described(const Conv& conv) {
  return conv.shape.str() + " " + conv.variant() + " " + name_of(conv.dtype);
}

// The least error that docs/convolution.md promises to find in one element.
inline double least_found_error(const ConvTensors& tensors) {
  const bool direct = tensors.arithmetic == ConvArithmetic::direct;
  if (direct && tensors.inputs == Inputs::exact) return 1;
  if (tensors.conv.dtype == Dtype::f32) return tensors.typical_output / 100;
  return tensors.typical_output * (direct ? 1 : 8);
}

inline void expect_corruption_found(const ConvTensors& tensors, std::size_t index) {
  const Tensor& output = tensors.output();
  const double right = output.at(index);
  output.set(index, right + least_found_error(tensors));
  const auto wrong = verify_conv(tensors);
  EXPECT_TRUE(wrong && wrong->fault == MeasurementFault::wrong_value) << "at " << index;
  output.set(index, std::numeric_limits<double>::quiet_NaN());
  const auto not_finite = verify_conv(tensors);
  EXPECT_TRUE(not_finite && not_finite->fault == MeasurementFault::not_finite) << "at " << index;
  output.set(index, right);
}

// The mismatch's text, or "right".
inline std::string verdict_after_running(Operation& operation, Inputs inputs, std::uint64_t seed,
                                         int repeats = 1) {
  if (const Status loaded = operation.load(inputs, seed); !loaded) return loaded.error().message;
  if (const auto ran = operation.run(repeats); !ran) return ran.error().message;
  const Verification verified = operation.verify();
  if (!verified) return verified.error().message;
  return *verified ? (*verified)->detail : "right";
}

// Every seed passes, and fails once an element is spoilt, or if the work is not done at all.
inline void expect_right_and_checked(const Engine& engine, const Conv& conv, int seeds) {
  SCOPED_TRACE(described(conv));
  const auto prepared = engine.prepare(conv_task(conv, ""));
  ASSERT_TRUE(prepared) << prepared.error().message;
  ASSERT_TRUE(prepared->operation) << prepared->skip_reason;
  EXPECT_NE(prepared->algorithm, "");
  auto& operation = dynamic_cast<ConvOperation&>(*prepared->operation);
  RandomBits places(conv.shape.channels);
  for (int seed = 0; seed < seeds; ++seed) {
    for (const Inputs inputs : {Inputs::exact, Inputs::random}) {
      ASSERT_EQ(verdict_after_running(operation, inputs, seed, 1 + seed % 2), "right") << seed;
      const ConvTensors& tensors = operation.tensors();
      expect_corruption_found(tensors, places.next() % tensors.output().size());
    }
  }
  EXPECT_THAT(verdict_after_running(operation, Inputs::random, 0, 0), testing::HasSubstr("NaN"));
}

}  // namespace gpuvet
