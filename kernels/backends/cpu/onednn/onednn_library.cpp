#include <fmt/core.h>

#include "kernels/backends/cpu/onednn/onednn_primitive.h"
#include "platform/hardware/cpu.h"
#include "platform/shared_library.h"

namespace gpuvet::onednn {
namespace {

int threads_used(const SharedLibrary& library, unsigned runtime, int wanted) {
  if (runtime == runtime_sequential) return 1;
  if (runtime != runtime_openmp) return count_cores().allowed;  // TBB takes them all.
  // Windows does not find a dependency's symbols through its user.
  int (*omp_get_max_threads)() = nullptr;
  return library.bind("omp_get_max_threads", omp_get_max_threads) ? omp_get_max_threads() : wanted;
}

}  // namespace

Result<Library> Library::open(const BackendRequest& request) {
  const auto file = SharedLibrary::open(request.library);
  if (!file) return file.error();
  const auto api = load_function_table<Api>(request.library);
  if (!api) return Error{"it has no dnnl_sgemm"};
  const Release& release = *api->release();
  if (release.cpu_runtime == runtime_none) return Error{"it was built for GPUs only"};
  // ONEDNN_DEFAULT_FPMATH_MODE would let f32 primitives compute in bf16. Early 2.x has neither.
  int (*set_math_mode)(int) = nullptr;
  if (file->bind("dnnl_set_default_fpmath_mode", set_math_mode)) set_math_mode(fpmath_strict);
  return Library{request.library,
                 *api,
                 {.implementation =
                      fmt::format("oneDNN {}.{}.{}", release.major, release.minor, release.patch),
                  .threads = threads_used(*file, release.cpu_runtime, request.threads)}};
}

}  // namespace gpuvet::onednn
