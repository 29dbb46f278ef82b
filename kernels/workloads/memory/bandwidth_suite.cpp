#include <fmt/core.h>

#include <array>

#include "core/base/text.h"
#include "kernels/suite.h"
#include "kernels/workloads/memory/allocator.h"
#include "kernels/workloads/memory/transfers.h"

namespace gpuvet {
namespace {

// Two buffers of this size outgrow the caches.
constexpr std::int64_t plain_bytes = 128 * mebibyte;
constexpr std::int64_t bus_bytes = 64 * mebibyte;
constexpr std::string_view plain_variant = "copy";

// `sizes` are the bytes, and for a copy to another GPU also its index.
std::size_t bytes_of(const Task& task) { return task.sizes[0]; }

Result<Prepared> as_prepared(Result<std::unique_ptr<Operation>> operation) {
  if (!operation) return operation.error();
  return Prepared{.operation = *std::move(operation)};
}

Result<Engine> open_host(const BackendRequest& request) {
  const auto team = std::make_shared<ThreadTeam>(request.threads);
  return Engine{{.implementation = "built-in", .threads = team->size()},
                [team](const Task& task) { return as_prepared(host_copy(bytes_of(task), team)); }};
}

class GpuCopies {
 public:
  GpuCopies(std::shared_ptr<cuda::BasicKernels> gpu, BackendRequest request)
      : gpu_(std::move(gpu)), request_(std::move(request)) {}

  Result<Prepared> prepare(const Task& task) {
    if (task.variant == plain_variant) return as_prepared(device_copy(*gpu_, bytes_of(task)));
    if (task.sizes.size() > 1) return prepare_across(task);
    return bus_copy(*gpu_, request_,
                    {.bytes = bytes_of(task),
                     .pinned = task.variant.starts_with("pinned"),
                     .to_device = task.variant.ends_with("to device")});
  }

 private:
  Result<Prepared> prepare_across(const Task& task) {
    const int index = static_cast<int>(task.sizes[1]);
    if (!peer_ || peer_->index() != index) {
      peer_ = nullptr;
      auto peer = cuda::Peer::open(*gpu_, request_, index);
      // That GPU's own rows report its fault.
      if (!peer) return skipped(peer.error().message);
      peer_ = *std::move(peer);
    }
    return peer_->copy(request_, bytes_of(task), task.variant.starts_with("direct"));
  }

  std::shared_ptr<cuda::BasicKernels> gpu_;  // First, so that it is released last.
  BackendRequest request_;
  std::shared_ptr<cuda::Peer> peer_;
};

Result<Engine> open_gpu(const BackendRequest& request) {
  const auto gpu = cuda::BasicKernels::open(request);
  if (!gpu) return gpu.error();
  return Engine{(*gpu)->session().describe("built-in CUDA"),
                [copies = std::make_shared<GpuCopies>(*gpu, request)](const Task& task) {
                  return copies->prepare(task);
                }};
}

constexpr auto backends = std::to_array<Backend>({
    {builtin_backend, Device::cpu, "built-in", "", open_host},
    {builtin_backend, Device::gpu, "built-in CUDA", "", open_gpu},
});

std::vector<Task> tasks(const SuiteRequest& request) {
  std::vector<Task> all;
  const auto add = [&](std::string variant, std::vector<std::int64_t> sizes) {
    all.push_back({Workload::bandwidth, Dtype::u8, "", std::move(variant), std::move(sizes)});
  };
  add(std::string(plain_variant), {plain_bytes});
  if (request.backend.device == Device::cpu || request.breadth == Breadth::headline) return all;
  for (const char* variant :
       {"pinned to device", "pinned to host", "pageable to device", "pageable to host"}) {
    add(variant, {bus_bytes});
  }
  for (const int other : request.other_gpus) {
    add(fmt::format("staged to GPU {}", other), {bus_bytes, other});
    add(fmt::format("direct to GPU {}", other), {bus_bytes, other});
    // Every pair of eight GPUs would take minutes.
    if (request.breadth != Breadth::full) break;
  }
  return all;
}

Work work_of(const Task& task) {
  // Within one memory, every byte is read and written there.
  const bool plain = task.variant == plain_variant;
  const std::uint64_t bytes = (plain ? 2 : 1) * bytes_of(task);
  return {.shape = text::bytes(bytes_of(task)),
          .unit = "GB/s",
          .amount = static_cast<double>(bytes) / 1e9,
          .traffic = plain ? static_cast<double>(bytes) : 0,
          .bytes = bytes};
}

std::optional<Task> smaller(const Task& task) {
  if (bytes_of(task) < 8 * mebibyte) return std::nullopt;
  Task less = task;
  less.sizes[0] /= 8;
  return less;
}

}  // namespace

const Suite& bandwidth_suite() {
  static const Suite suite{Workload::bandwidth, backends, tasks, work_of, smaller};
  return suite;
}

}  // namespace gpuvet
