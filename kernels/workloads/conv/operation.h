#pragma once

#include <functional>
#include <utility>

#include "kernels/engine.h"
#include "kernels/workloads/conv/tensors.h"

namespace gpuvet {

// What the backends of convolution share: the tensors on the host, their inputs and their check.
class ConvOperation : public Operation {
 public:
  explicit ConvOperation(ConvTensors tensors) : tensors_(std::move(tensors)) {}

  Status load(Inputs inputs, std::uint64_t seed) final;
  Verification verify() final;
  const ConvTensors& tensors() const { return tensors_; }

 protected:
  void set_arithmetic(ConvArithmetic arithmetic) { tensors_.arithmetic = arithmetic; }

 private:
  // For a backend that works on copies: all three tensors go to it, and the output comes back.
  virtual Status send() { return Done{}; }
  virtual Status fetch() { return Done{}; }

  ConvTensors tensors_;
};

Engine conv_engine(BackendDescription description,
                   std::function<Result<Prepared>(const Conv&)> prepare);

}  // namespace gpuvet
