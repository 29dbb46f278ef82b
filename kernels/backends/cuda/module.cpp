#include "kernels/backends/cuda/module.h"

#include <array>

#include "core/base/text.h"

namespace gpuvet::cuda {

Result<Module> load_module(const Api& api, const char* ptx) {
  std::array<char, 1024> log{};
  std::array options{jit_error_log_buffer, jit_error_log_buffer_size};
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
  auto module =
      create_owned(api, api.load_module, api.unload_module, ptx, 2U, options.data(), values.data());
  if (module || log.front() == '\0') return module;
  return Error{module.error().message + ": " + text::join(text::words(log.data()), " ")};
}

Result<CUfunc_st*> find_kernel(const Api& api, const Module& module, const char* name) {
  CUfunc_st* kernel = nullptr;
  const Status found = api.call(api.module_function, &kernel, module.get(), name);
  if (!found) return found.error();
  return kernel;
}

}  // namespace gpuvet::cuda
