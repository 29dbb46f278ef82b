#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "kernels/backends/cuda/context.h"
#include "kernels/workloads/conv/tensors.h"
#include "platform/vendor/cudnn.h"

namespace gpuvet::cudnn {

// Device addresses.
struct Buffers {
  std::array<void*, 3> by_role{};
  void* workspace = nullptr;
  std::size_t workspace_bytes = 0;
};

// One convolution in cuDNN's descriptors, and the calls of its pass.
class Problem {
 public:
  // Needs no GPU. The math type starts as the one that keeps to the convolution's type.
  static Result<Problem> describe(const Api& api, const Version& version, const Conv& conv);

  // Ours for f32, whatever cuDNN proposes. Empty where its proposal would change the type.
  std::optional<int> math_for(int proposed) const;
  Status set_math(int math) const;

  int algorithm_count() const;
  // "IMPLICIT_GEMM".
  std::string name_of(int algorithm) const;
  ConvArithmetic arithmetic_of(int algorithm) const;

  // Best first: by cuDNN's heuristics, and by timing each algorithm.
  VendorCall rank(Handle handle, std::vector<AlgorithmResult>& results) const;
  VendorCall search(Handle handle, const Buffers& buffers,
                    std::vector<AlgorithmResult>& results) const;
  VendorCall workspace(Handle handle, int algorithm, std::size_t& bytes) const;
  VendorCall enqueue(Handle handle, int algorithm, const Buffers& buffers) const;

 private:
  Problem(const Api& api, const Conv& conv, int math) : api_(api), conv_(conv), math_(math) {}

  Status create();
  Status set() const;
  Status check_output_size() const;
  template <class Visitor>
  VendorCall with_pass(const Buffers& buffers, Visitor visit) const;

  Api api_;
  Conv conv_;
  int math_;
  cuda::Owned<cudnnTensorStruct> x_;
  cuda::Owned<cudnnFilterStruct> w_;
  cuda::Owned<cudnnTensorStruct> y_;
  cuda::Owned<cudnnConvolutionStruct> convolution_;
};

}  // namespace gpuvet::cudnn
