#include "kernels/workloads/conv/operation.h"

#include "kernels/workloads/conv/conv_verify.h"

namespace gpuvet {

Status ConvOperation::load(Inputs inputs, std::uint64_t seed) {
  tensors_.fill(inputs, seed);
  return send();
}

Verification ConvOperation::verify() {
  if (const Status fetched = fetch(); !fetched) return fetched.error();
  return verify_conv(tensors_);
}

Engine conv_engine(BackendDescription description,
                   std::function<Result<Prepared>(const Conv&)> prepare) {
  return {std::move(description),
          [prepare = std::move(prepare)](const Task& task) -> Result<Prepared> {
            const auto conv = conv_of(task);
            if (!conv) return conv.error();
            if (conv->dtype == Dtype::f64 || conv->dtype == Dtype::u8) {
              return skipped("convolution is measured in f32, tf32, f16 and bf16");
            }
            return prepare(*conv);
          }};
}

}  // namespace gpuvet
