#include <fmt/core.h>

#include <array>

#include "kernels/suite.h"
#include "kernels/workloads/memory/churn.h"
#include "kernels/workloads/memory/cublas_memory.h"
#include "kernels/workloads/memory/gpu_allocators.h"

namespace gpuvet {
namespace {

constexpr std::string_view handle_variant = "handle";

// `sizes` are the training steps and the layers.
AllocationTrace trace_of(const Task& task) { return training_trace(task.sizes[0], task.sizes[1]); }

Result<Engine> open_host(const BackendRequest& request) {
  return Engine{{.implementation = "C runtime", .threads = 1},
                [allowed = allowed_host_bytes(request)](const Task& task) -> Result<Prepared> {
                  return churn(std::make_unique<MallocAllocator>(allowed), trace_of(task));
                }};
}

Result<Engine> open_gpu(const BackendRequest& request) {
  const auto opened = cuda::BasicKernels::open(request);
  if (!opened) return opened.error();
  const auto prepare = [gpu = *opened, request](const Task& task) {
    if (task.variant == "pool") return cuda::pool_churn(*gpu, request, trace_of(task));
    if (task.variant == "pinned") return cuda::pinned_churn(*gpu, request, trace_of(task));
    return cuda::device_churn(*gpu, request, trace_of(task));
  };
  return Engine{(*opened)->session().describe("CUDA driver"), prepare};
}

constexpr auto backends = std::to_array<Backend>({
    {builtin_backend, Device::cpu, "malloc", "", open_host},
    {builtin_backend, Device::gpu, "CUDA driver", "", open_gpu},
    {"cublas", Device::gpu, "cuBLAS", "cublas", cuda::open_cublas_memory},
});

Task churn_task(const char* variant) {
  return {Workload::alloc, Dtype::u8, "training-like mix", variant, {2, 16}};
}

std::vector<Task> tasks(const SuiteRequest& request) {
  if (request.backend.device == Device::cpu) return {churn_task("malloc")};
  if (request.backend.name != builtin_backend) {
    return {{Workload::alloc, Dtype::u8, "short of memory", std::string(handle_variant)}};
  }
  if (request.breadth == Breadth::headline) return {churn_task("device")};
  return {churn_task("device"), churn_task("pool"), churn_task("pinned")};
}

Work work_of(const Task& task) {
  constexpr const char* unit = "k alloc/s";
  if (task.variant == handle_variant) {
    return {.shape = "1 handle", .unit = unit, .amount = 1e-3, .bytes = mebibyte};
  }
  const AllocationTrace trace = trace_of(task);
  return {.shape = fmt::format("{} blocks", trace.block_bytes.size()),
          .unit = unit,
          .amount = static_cast<double>(trace.block_bytes.size()) / 1e3,
          // Pinned memory is the host's, and is held to that limit when it is prepared.
          .bytes = task.variant == "pinned" ? 0 : trace.peak_bytes};
}

// A shorter trace would be another mix of sizes.
std::optional<Task> smaller(const Task&) { return std::nullopt; }

}  // namespace

const Suite& alloc_suite() {
  static const Suite suite{Workload::alloc, backends, tasks, work_of, smaller};
  return suite;
}

}  // namespace gpuvet
