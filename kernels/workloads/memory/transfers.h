#pragma once

// Copies to and from a GPU. `gpu` must outlive each operation.

#include "kernels/backends/cuda/basic_kernels.h"

namespace gpuvet::cuda {

struct BusCopy {
  std::size_t bytes;
  bool pinned;
  bool to_device;
};
Result<Prepared> bus_copy(const BasicKernels& gpu, const BackendRequest& request, BusCopy copy);

// Another GPU, which is started once for several rows, as that is slow. Its context is current
// only within the calls that need it.
class Peer {
 public:
  static Result<std::shared_ptr<Peer>> open(const BasicKernels& home, BackendRequest request,
                                            int index);
  Peer(const BasicKernels& home, std::shared_ptr<BasicKernels> other, int index)
      : home_(home), other_(std::move(other)), index_(index) {}
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  ~Peer();

  int index() const { return index_; }
  // From the home GPU to this one, which must outlive the operation. Unless the copy is `direct`,
  // the driver stages it in host memory.
  Result<Prepared> copy(const BackendRequest& request, std::size_t bytes, bool direct) const;

 private:
  class Visit;
  Result<CopyEnd> far_end(std::size_t bytes, const TransferApi& transfers) const;
  Result<std::shared_ptr<void>> grant_access(const TransferApi& transfers) const;

  const BasicKernels& home_;
  std::shared_ptr<BasicKernels> other_;
  int index_;
};

}  // namespace gpuvet::cuda
