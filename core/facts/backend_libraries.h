#pragma once

// The one list of the libraries that `bench` measures. The search for their files, their workers'
// variables, the GEMM suite, the reports and `compare` all read it.

#include <array>
#include <string_view>

// The columns are those of BackendLibrary. A line's backend defines `open_<name>`.
// clang-format off
#define GPUVET_CPU_LIBRARIES(LINE) \
  LINE(onednn, "oneDNN", "dnnl", "mkldnn", "OMP_NUM_THREADS", "ONEDNN_MAX_CPU_ISA DNNL_MAX_CPU_ISA", false) \
  LINE(openblas, "OpenBLAS", "openblas", "openblas* scipy_openblas*", "OPENBLAS_NUM_THREADS", "OPENBLAS_CORETYPE", false, true, true) \
  LINE(mkl, "MKL", "mkl_rt", "", "MKL_NUM_THREADS", "MKL_ENABLE_INSTRUCTIONS", true)
// clang-format on

namespace gpuvet {

struct BackendLibrary {
  std::string_view backend;
  std::string_view title;
  std::string_view family;       // The stem of its file's name: "dnnl" for libdnnl.so.3.
  std::string_view other_stems;  // Parted by spaces. One that ends in * is a prefix.
  std::string_view thread_variable;
  std::string_view kernel_variables;  // These can hold it to an older processor's kernels.
  bool loads_parts = false;           // By name, so its folder must be on the search path.
  bool shares_panels = false;         // Its threads are known to read what the others packed.
  bool obeys_blindly = false;  // Its `kernel_variables` can also name kernels that the CPU lacks.
};

#define GPUVET_LIBRARY_ROW(name, ...) BackendLibrary{#name, __VA_ARGS__},
inline constexpr std::array backend_libraries{
    GPUVET_CPU_LIBRARIES(GPUVET_LIBRARY_ROW)  //
    BackendLibrary{"cublas", "cuBLAS", "cublas", "", "", "", false},
    BackendLibrary{"cudnn", "cuDNN", "cudnn", "", "", "", true}};
#undef GPUVET_LIBRARY_ROW

// These shrink a library's team below the count that it reports, so workers run without them.
// oneDNN's GEMM would even leave the absent threads' parts unwritten.
inline constexpr std::array<std::string_view, 6> team_variables{
    "OMP_DYNAMIC", "OMP_THREAD_LIMIT",      "OMP_MAX_ACTIVE_LEVELS", "KMP_DEVICE_THREAD_LIMIT",
    "KMP_LIBRARY", "MKL_DOMAIN_NUM_THREADS"};

// Null for a built-in backend or a framework.
constexpr const BackendLibrary* library_of_backend(std::string_view backend) {
  for (const BackendLibrary& library : backend_libraries) {
    if (library.backend == backend) return &library;
  }
  return nullptr;
}

}  // namespace gpuvet
