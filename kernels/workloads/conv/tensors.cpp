#include "kernels/workloads/conv/tensors.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gpuvet {
namespace {

// Exact inputs have a dense first tensor and a sparse second one. About `terms` products of an
// output are not zero, so few that a partial sum would have to stray by 16 standard deviations to
// need rounding.
struct ExactRecipe {
  std::array<double, 256> first;
  std::array<double, 256> second;
  double terms;
};

ExactRecipe exact_recipe(Dtype dtype, ConvArithmetic arithmetic) {
  ExactRecipe recipe{};
  for (int index = 0; index < 256; ++index) {
    const double sign = index % 2 == 0 ? 1 : -1;
    const int step = index / 2;
    // In f32, TF32 drops each "+ 1". The second factors are positive, so these losses add up
    // while the products cancel, and show even through the tolerance for Winograd.
    recipe.first[index] = dtype == Dtype::f32 ? sign * (4100 + 4 * step) + 1 : sign;
    recipe.second[index] = dtype == Dtype::f32 ? 1 + index % 3 : sign;
  }
  recipe.terms = dtype == Dtype::bf16 ? 256 : 8192;
  // The tolerance for a transform grows with the output, and must stay below 1.
  if (dtype != Dtype::f32 && arithmetic == ConvArithmetic::transformed) recipe.terms = 4;
  return recipe;
}

// Returns the root mean square that the elements are drawn with.
double fill_from(const Tensor& tensor, const std::array<double, 256>& values, double density,
                 RandomBits random) {
  const auto threshold = static_cast<std::uint64_t>(density * 0x1p32);
  std::array<double, 1024> chunk{};
  for (std::size_t first = 0; first < tensor.size(); first += chunk.size()) {
    const auto part = std::span(chunk).first(std::min(chunk.size(), tensor.size() - first));
    for (double& value : part) {
      const std::uint64_t bits = random.next();
      value = bits >> 32 < threshold ? values[bits & 255] : 0;
    }
    tensor.write(first, part);
  }
  double squares = 0;
  for (const double value : values) squares += value * value;
  return std::sqrt(density * squares / 256);
}

}  // namespace

Result<ConvTensors> ConvTensors::allocate(const Conv& conv) {
  ConvTensors tensors{.conv = conv};
  for (const ConvRole role : {ConvRole::x, ConvRole::w, ConvRole::y}) {
    const Dtype dtype = role == conv.output() ? result_type(conv.dtype) : conv.dtype;
    auto tensor = Tensor::allocate(dtype, conv.extents(role).size());
    if (!tensor) return tensor.error();
    tensors.by_role[static_cast<int>(role)] = *std::move(tensor);
  }
  return tensors;
}

void ConvTensors::fill(Inputs kind, std::uint64_t seed) {
  inputs = kind;
  RandomBits seeds(seed);
  const RandomBits for_first(seeds.next());
  const RandomBits for_second(seeds.next());
  const Tensor& first = (*this)[conv.first_input()];
  const Tensor& second = (*this)[conv.second_input()];
  const auto terms = static_cast<double>(conv.terms());
  if (kind == Inputs::random) {
    first.fill_random(for_first);
    second.fill_random(for_second);
    typical_output = std::sqrt(terms) / 3;
  } else {
    const ExactRecipe recipe = exact_recipe(conv.dtype, arithmetic);
    typical_output =
        std::sqrt(terms) * fill_from(first, recipe.first, 1, for_first) *
        fill_from(second, recipe.second, std::min(1.0, recipe.terms / terms), for_second);
  }
  output().fill_nan();
}

}  // namespace gpuvet
