#pragma once

#include <memory>

#include "kernels/backends/cuda/module.h"
#include "kernels/backends/cuda/session.h"
#include "kernels/workloads/memory/copy.h"
#include "platform/vendor/cuda_memory.h"

namespace gpuvet::cuda {

inline Address address_of(Region region) { return reinterpret_cast<Address>(region.data()); }

// A session with the kernels of basic.cu. Each is queued on the default stream.
class BasicKernels {
 public:
  static Result<std::shared_ptr<BasicKernels>> open(const BackendRequest& request);
  explicit BasicKernels(std::shared_ptr<Session> session) : session_(std::move(session)) {}

  Session& session() const { return *session_; }
  const Context& context() const { return session_->context(); }
  const Api& api() const { return session_->api(); }

  // `sums` has a float for each thread, and every step adds 1.
  Status fma(Region sums, int rounds) const;
  Status copy(Region from, Region to) const;
  Status fill(Region region, std::uint64_t seed) const;

  // These two wait. `check` reads every word on the GPU, and `time_reading` times the same.
  Verification check(Region region, std::uint64_t seed) const;
  Result<double> time_reading(Region region, std::uint64_t seed) const;

  // Once a kernel has failed, for whatever cause, the driver refuses all further work.
  bool has_failed() const;

 private:
  Status start();
  Status enqueue_check(Region region, std::uint64_t seed) const;
  template <class... Parameters>
  Status launch(CUfunc_st* kernel, std::size_t bytes, std::size_t block_bytes,
                Parameters... parameters) const;

  std::shared_ptr<Session> session_;  // First, so that it is released last.
  Module module_;
  DeviceBuffer report_;
  CUfunc_st* fma_ = nullptr;
  CUfunc_st* copy_ = nullptr;
  CUfunc_st* fill_ = nullptr;
  CUfunc_st* check_ = nullptr;
};

// `gpu` must outlive these two. `bytes` is a multiple of 16 KiB.
Result<CopyEnd> device_end(const BasicKernels& gpu, std::size_t bytes);
Result<std::unique_ptr<Operation>> device_copy(const BasicKernels& gpu, std::size_t bytes);

}  // namespace gpuvet::cuda
