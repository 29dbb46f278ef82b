#include "kernels/backends/cpu/builtin/sgemm.h"
#include "kernels/backends/cpu/builtin/tuning.h"
#include "kernels/backends/cpu/cpu_backends.h"
#include "kernels/backends/cpu/host_gemm.h"
#include "platform/hardware/cpu.h"

namespace gpuvet {

Result<Engine> open_builtin_cpu(const BackendRequest& request) {
  const auto chosen = choose_micro_kernel(request.kernel, detect_cpu());
  if (!chosen) return chosen.error();
  const MicroKernel& kernel = **chosen;
  const auto sgemm = std::make_shared<Sgemm>(kernel, choose_blocks(kernel), request.threads);
  const auto prepare = [sgemm](const Task& task) -> Result<Prepared> {
    if (task.dtype != Dtype::f32) return skipped("the built-in kernel has only f32");
    return host_gemm(task,
                     [sgemm](const GemmMatrices& all) { return sgemm->multiply(all.floats()); });
  };
  return Engine{
      {.implementation = std::string("built-in ") + kernel.title, .threads = sgemm->threads()},
      prepare};
}

}  // namespace gpuvet
