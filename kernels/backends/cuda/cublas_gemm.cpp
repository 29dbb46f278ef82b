#include <fmt/core.h>

#include "kernels/backends/cuda/gpu_backends.h"
#include "kernels/backends/cuda/gpu_gemm.h"
#include "kernels/backends/cuda/started_library.h"
#include "platform/vendor/cublas.h"

namespace gpuvet {
namespace {

using Cublas = cuda::StartedLibrary<cublas::Api, cublasContext>;

// Empty if this release has the type on this GPU.
std::string why_not(const Cublas& library, Dtype dtype) {
  const bool from_ampere = dtype == Dtype::tf32 || dtype == Dtype::bf16;
  const int needed = from_ampere ? 8 : dtype == Dtype::f16 ? 5 : 0;
  if (library.capability().major() < needed) {
    return fmt::format("{} needs a GPU of sm_{}0 or later", name_of(dtype), needed);
  }
  const bool too_old = from_ampere && library.release.major() < 11;
  return too_old ? name_of(dtype) + " needs cuBLAS 11 or later" : "";
}

// cuBLAS is column-major, and so sees each matrix transposed: C' = B' * A'.
Status enqueue(const Cublas& library, Dtype dtype, const cuda::DeviceOperands& on) {
  const cublas::Api& api = library.api;
  cublasContext* const handle = library.handle.get();
  const int way_a = on.transpose_a ? cublas::transpose : cublas::no_transpose;
  const int way_b = on.transpose_b ? cublas::transpose : cublas::no_transpose;
  const auto plain = [&]<class Real>(const auto& gemm, Real one) {
    const Real zero = 0;
    return api.call(gemm, handle, way_b, way_a, on.n, on.m, on.k, &one,
                    static_cast<const Real*>(on.b), on.b_stride, static_cast<const Real*>(on.a),
                    on.a_stride, &zero, static_cast<Real*>(on.c), on.n);
  };
  if (dtype == Dtype::f32) return plain(api.sgemm, 1.0F);
  if (dtype == Dtype::f64) return plain(api.dgemm, 1.0);

  constexpr float one = 1;
  constexpr float zero = 0;
  const int half = dtype == Dtype::f16 ? cublas::real_f16 : cublas::real_bf16;
  const int type = dtype == Dtype::tf32 ? cublas::real_f32 : half;
  const int modern = dtype == Dtype::tf32 ? cublas::compute_tf32 : cublas::compute_f32;
  // cuBLAS 10 names the arithmetic by a data type, and leaves tensor cores idle unless told.
  const int arithmetic = library.release.major() < 11 ? cublas::real_f32 : modern;
  return api.call(api.gemm_ex, handle, way_b, way_a, on.n, on.m, on.k, &one, on.b, type,
                  on.b_stride, on.a, type, on.a_stride, &zero, on.c, type, on.n, arithmetic,
                  cublas::default_with_tensor_cores);
}

}  // namespace

Result<Engine> open_cublas(const BackendRequest& request) {
  const auto opened = Cublas::open(request, "cuBLAS");
  if (!opened) return opened.error();
  const auto prepare = [library = *opened](const Task& task) -> Result<Prepared> {
    if (auto reason = why_not(*library, task.dtype); !reason.empty()) {
      return skipped(std::move(reason));
    }
    return cuda::gpu_gemm(library->session, task,
                          [library, dtype = task.dtype](const auto& operands) {
                            return enqueue(*library, dtype, operands);
                          });
  };
  return Engine{(*opened)->describe(), prepare};
}

}  // namespace gpuvet
