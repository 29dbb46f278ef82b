#include <array>

#include "embedded/sgemm_ptx.h"
#include "kernels/backends/cuda/gpu_backends.h"
#include "kernels/backends/cuda/gpu_gemm.h"
#include "kernels/backends/cuda/module.h"
#include "kernels/backends/cuda/sgemm_launch.h"

namespace gpuvet {
namespace {

struct BuiltinKernels {
  std::shared_ptr<cuda::Session> session;  // First, so that it is released last.
  cuda::Module module;
  CUfunc_st* aligned;
  CUfunc_st* any;

  Status enqueue(cuda::DeviceOperands on) const {
    using namespace cuda_sgemm;
    const auto tiles = [](int side) { return static_cast<unsigned>((side + tile - 1) / tile); };
    // cuMemAlloc aligns each matrix, so each row is aligned if its length is.
    CUfunc_st* kernel = on.n % vector_width == 0 && on.k % vector_width == 0 ? aligned : any;
    std::array<void*, 6> parameters{static_cast<void*>(&on.a),
                                    static_cast<void*>(&on.b),
                                    static_cast<void*>(&on.c),
                                    &on.m,
                                    &on.n,
                                    &on.k};
    const cuda::Api& api = session->api();
    return api.call(api.launch, kernel, tiles(on.m) * tiles(on.n), 1U, 1U, unsigned{block_threads},
                    1U, 1U, 0U, nullptr, parameters.data(), nullptr);
  }
};

}  // namespace

Result<Engine> open_builtin_gpu(const BackendRequest& request) {
  const auto session = cuda::Session::open(request);
  if (!session) return session.error();
  const cuda::Api& api = (*session)->api();
  auto module = cuda::load_module(api, embedded::sgemm_ptx_bytes);
  if (!module) return module.error();
  const auto aligned = cuda::find_kernel(api, *module, "gpuvet_sgemm_aligned");
  if (!aligned) return aligned.error();
  const auto any = cuda::find_kernel(api, *module, "gpuvet_sgemm_any");
  if (!any) return any.error();

  const auto kernels = std::make_shared<BuiltinKernels>(
      BuiltinKernels{*session, *std::move(module), *aligned, *any});
  const auto prepare = [kernels](const Task& task) -> Result<Prepared> {
    if (task.dtype != Dtype::f32) return skipped("the built-in kernel has only f32");
    if (!task.variant.empty()) return skipped("the built-in GPU kernel does not transpose");
    return cuda::gpu_gemm(kernels->session, task,
                          [kernels](const auto& operands) { return kernels->enqueue(operands); });
  };
  return Engine{(*session)->describe("built-in CUDA"), prepare};
}

}  // namespace gpuvet
