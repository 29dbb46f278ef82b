#include "kernels/workloads/conv/floats.h"

#include <numeric>

namespace gpuvet {
namespace {

std::vector<float> every_value_of(Dtype half) {
  const Tensor all = *Tensor::allocate(half, 1 << 16);
  auto* const bits = static_cast<std::uint16_t*>(all.data());
  std::iota(bits, bits + all.size(), std::uint16_t{0});
  std::vector<float> values(all.size());
  for (std::size_t at = 0; at < values.size(); ++at) values[at] = static_cast<float>(all.at(at));
  return values;
}

}  // namespace

FloatReader::FloatReader(const Tensor& tensor) : data_(tensor.data()) {
  if (tensor.dtype() == Dtype::f16) {
    static const std::vector<float> values = every_value_of(Dtype::f16);
    of_half_ = values.data();
  } else if (tensor.dtype() == Dtype::bf16) {
    static const std::vector<float> values = every_value_of(Dtype::bf16);
    of_half_ = values.data();
  }
}

const float* FloatReader::gather(std::int64_t first, std::int64_t stride, std::int64_t count) {
  if (of_half_ == nullptr && stride == 1) return static_cast<const float*>(data_) + first;
  buffer_.resize(count);
  for (std::int64_t index = 0; index < count; ++index) buffer_[index] = at(first + index * stride);
  return buffer_.data();
}

}  // namespace gpuvet
