#include "kernels/backends/cpu/openblas_gemm.h"

#include <fmt/core.h>

#include <array>
#include <optional>

#include "core/base/lists.h"
#include "core/base/text.h"
#include "kernels/backends/cpu/cpu_backends.h"
#include "kernels/backends/cpu/host_gemm.h"
#include "platform/shared_library.h"
#include "platform/vendor/openblas.h"

namespace gpuvet {
namespace {

// The copies in NumPy's and SciPy's wheels rename every symbol.
constexpr std::array namings{"{}", "{}64_", "scipy_{}64_", "scipy_{}"};

struct Openblas {
  OpenblasApi api;
  void* sgemm = nullptr;
  void* dgemm = nullptr;
};

std::optional<Openblas> bind(const SharedLibrary& library, const char* naming) {
  const auto named = [naming](const char* name) { return text::replace_all(naming, "{}", name); };
  OpenblasApi api;
  void* const sgemm = library.address_of(named("cblas_sgemm").c_str());
  if (sgemm != nullptr &&
      library.bind(named("openblas_get_config").c_str(), api.openblas_get_config) &&
      library.bind(named("openblas_get_corename").c_str(), api.openblas_get_corename) &&
      library.bind(named("openblas_set_num_threads").c_str(), api.openblas_set_num_threads) &&
      library.bind(named("openblas_get_num_threads").c_str(), api.openblas_get_num_threads)) {
    return Openblas{api, sgemm, library.address_of(named("cblas_dgemm").c_str())};
  }
  return std::nullopt;
}

template <class Real, class Integer>
OpenblasLibrary::Gemm<Real> gemm_at(void* symbol) {
  if (symbol == nullptr) return {};
  return [gemm = reinterpret_cast<CblasGemm<Real, Integer>*>(symbol)](
             const GemmShape& shape, const Real* a, const Real* b, Real* c) {
    const auto side = [](std::int64_t length) { return static_cast<Integer>(length); };
    const auto way = [](bool turned) {
      return turned ? OpenblasApi::transpose : OpenblasApi::no_transpose;
    };
    gemm(OpenblasApi::row_major, way(shape.transpose_a), way(shape.transpose_b), side(shape.m),
         side(shape.n), side(shape.k), 1, a, side(shape.a_stride()), b, side(shape.b_stride()), 0,
         c, side(shape.n));
  };
}

OpenblasLibrary start(const Openblas& openblas, int threads) {
  const auto& [api, sgemm, dgemm] = openblas;
  api.openblas_set_num_threads(threads);
  // Such as "OpenBLAS 0.3.27 USE64BITINT DYNAMIC_ARCH Haswell". Old releases give no version.
  const text::Strings config = text::words(api.openblas_get_config());
  const std::string version = config.size() > 1 && config[0] == "OpenBLAS" ? " " + config[1] : "";
  const BackendDescription description{
      .implementation = fmt::format("OpenBLAS{} ({})", version, api.openblas_get_corename()),
      .threads = api.openblas_get_num_threads()};
  if (has(config, "USE64BITINT")) {
    return {description, gemm_at<float, std::int64_t>(sgemm), gemm_at<double, std::int64_t>(dgemm)};
  }
  return {description, gemm_at<float, std::int32_t>(sgemm), gemm_at<double, std::int32_t>(dgemm)};
}

template <class Real>
Multiply multiply_with(const OpenblasLibrary::Gemm<Real>& gemm) {
  return [gemm](const GemmMatrices& all) {
    gemm(all.shape, static_cast<Real*>(all.a.data()), static_cast<Real*>(all.b.data()),
         static_cast<Real*>(all.c.data()));
    return Done{};
  };
}

}  // namespace

Result<OpenblasLibrary> open_openblas_library(const BackendRequest& request) {
  const auto library = SharedLibrary::open(request.library);
  if (!library) return library.error();
  for (const char* naming : namings) {
    if (const auto openblas = bind(*library, naming)) return start(*openblas, request.threads);
  }
  return Error{"it has no cblas_sgemm of OpenBLAS's"};
}

Result<Engine> open_openblas(const BackendRequest& request) {
  const auto opened = open_openblas_library(request);
  if (!opened) return opened.error();
  const auto prepare = [library = *opened](const Task& task) -> Result<Prepared> {
    if (task.dtype == Dtype::f32) return host_gemm(task, multiply_with(library.sgemm));
    if (task.dtype != Dtype::f64) return skipped("BLAS has only f32 and f64");
    if (!library.dgemm) return skipped("this build has no cblas_dgemm");
    return host_gemm(task, multiply_with(library.dgemm));
  };
  return Engine{opened->description, prepare};
}

}  // namespace gpuvet
