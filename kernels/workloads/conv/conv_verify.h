#pragma once

#include <optional>

#include "kernels/workloads/conv/tensors.h"

namespace gpuvet {

// How far an element of a right output can be from `wanted`. docs/convolution.md derives it.
double conv_tolerance(const ConvTensors& tensors, double wanted);

// Empty where the output is right. It reads each tensor about once.
std::optional<Mismatch> verify_conv(const ConvTensors& tensors);

}  // namespace gpuvet
