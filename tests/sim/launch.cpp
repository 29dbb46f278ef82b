// Modules and kernel launches. A kernel is looked up in the PTX that was loaded, and run from the
// source that the PTX was made of.

#include "tests/sim/launch.h"

#include <algorithm>
#include <array>

#include "tests/sim/context.h"
#include "tests/sim/settings.h"

using namespace gpuvet::sim;

#include "kernels/backends/cuda/sgemm.cu"  // NOLINT(bugprone-suspicious-include)

namespace {

// PTX 6 came with CUDA 9, and PTX 7, 8 and 9 with CUDA 11, 12 and 13.
CUresult compile(const std::string& ptx) {
  const auto version = ptx.find("\n.version ");
  if (version == std::string::npos || has_fault("bad-ptx", "builtin"))
    return CUDA_ERROR_INVALID_PTX;
  const int major = std::stoi(ptx.substr(ptx.find(' ', version), 4));
  const int newest = std::max(6, cuda_version() / 1000 - 4);
  return major > newest ? CUDA_ERROR_UNSUPPORTED_PTX_VERSION : CUDA_SUCCESS;
}

void write_error_log(unsigned count, const CUjit_option* options, void** values) {
  char* log = nullptr;
  std::size_t size = 0;
  for (unsigned i = 0; i < count; ++i) {
    if (options[i] == CU_JIT_ERROR_LOG_BUFFER) log = static_cast<char*>(values[i]);
    if (options[i] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) {
      size = reinterpret_cast<std::size_t>(values[i]);
    }
  }
  if (log != nullptr) std::snprintf(log, size, "simulated ptxas: cannot assemble this\n");
}

float* matrix(Address address, int rows, int columns) {
  const std::size_t bytes = sizeof(float) * rows * columns;
  return reinterpret_cast<float*>(current_context().memory.resolve(address, bytes));
}

template <auto source>
void enqueue_sgemm(const Launch& launch) {
  require(launch.threads <= gpuvet::cuda_sgemm::block_threads, "a block above the kernel's bounds");
  const int m = launch.parameter<int>(3);
  const int n = launch.parameter<int>(4);
  const int k = launch.parameter<int>(5);
  const float* a = matrix(launch.parameter<Address>(0), m, k);
  const float* b = matrix(launch.parameter<Address>(1), k, n);
  float* c = matrix(launch.parameter<Address>(2), m, n);
  float* last = c + static_cast<std::size_t>(m) * n - 1;
  const auto thread = [=] { source(a, b, c, m, n, k); };
  current_context().enqueue({.place = "builtin",
                             .flops = 2.0 * m * n * k,
                             .compute = [=] { run_grid(launch.blocks, launch.threads, thread); },
                             .spoil = [=](double error) { *last += static_cast<float>(error); }});
}

std::array<CUfunc_st, 2> sgemm_kernels{{
    {"gpuvet_sgemm_aligned", enqueue_sgemm<gpuvet::cuda_sgemm::gpuvet_sgemm_aligned>},
    {"gpuvet_sgemm_any", enqueue_sgemm<gpuvet::cuda_sgemm::gpuvet_sgemm_any>},
}};

}  // namespace

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count,
                            CUjit_option* options, void** values) {
  auto& modules = current_context().modules;
  const std::string ptx = static_cast<const char*>(image);
  const CUresult status = compile(ptx);
  if (status == CUDA_SUCCESS) {
    *module = &modules.emplace_back(CUmod_st{ptx});
  } else {
    write_error_log(count, options, values);
  }
  return status;
}

CUresult cuModuleUnload(CUmodule module) {
  current_context().drain();
  const auto is_it = [module](const CUmod_st& loaded) { return &loaded == module; };
  require(current_context().modules.remove_if(is_it) == 1, "unloading what is not loaded");
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  current_context();
  if (module->ptx.find(std::string(".entry ") + name + "(") == std::string::npos) {
    return CUDA_ERROR_NOT_FOUND;
  }
  for (const std::span<CUfunc_st> kernels :
       {std::span<CUfunc_st>(sgemm_kernels), basic_kernels()}) {
    const auto kernel = std::ranges::find(kernels, name, &CUfunc_st::name);
    if (kernel == kernels.end()) continue;
    *function = &*kernel;
    return CUDA_SUCCESS;
  }
  end_process("simulator violation: a kernel whose source is not in the simulator");
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** parameters, void** extra) {
  require(!current_context().modules.empty(), "a launch from an unloaded module");
  require(grid_y == 1 && grid_z == 1 && block_y == 1 && block_z == 1 && shared_bytes == 0 &&
              stream == nullptr && extra == nullptr,
          "a kind of launch that is not simulated");
  require(grid_x >= 1 && grid_x <= 0x7fffffff && block_x >= 1 && block_x <= 1024,
          "a grid or block of a size that cannot be launched");
  function->enqueue({grid_x, block_x, parameters});
  return CUDA_SUCCESS;
}
