#include <algorithm>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "embedded/torch_adapter.h"
#include "probes/packages/compile_tools.h"
#include "probes/packages/kind.h"
#include "probes/packages/windows_start_up.h"

namespace gpuvet {
namespace {

void describe_torch(const Site& site, Framework& torch) {
  const auto source = site.host.read(path::join(torch.location, "version.py"));
  if (!source) return;
  torch.version = assigned_string(*source, "__version__").value_or(torch.version);
  torch.cuda_version = Version::parse(assigned_string(*source, "cuda").value_or(""));
  const bool other = assigned_string(*source, "hip") || assigned_string(*source, "xpu");
  if (torch.cuda_version) {
    torch.build = Build::cuda;
  } else if (other) {
    torch.build = Build::other;
  } else if (text::contains(*source, "cuda") && text::contains(*source, "None")) {
    torch.build = Build::cpu;
  }
}

// The names in patterns such as "libcublas.so.*[0-9]". The list differs from release to release.
text::Strings preload_prefixes(std::string_view source) {
  constexpr std::string_view ending = "*[0-9]";
  text::Strings prefixes;
  for (auto at = source.find(ending); at != std::string_view::npos;
       at = source.find(ending, at + 1)) {
    const auto start = source.find_last_of("\"'", at) + 1;
    const std::string prefix(source.substr(start, at - start));
    if (prefix.starts_with("lib")) add_once(prefixes, prefix);
  }
  return prefixes;
}

std::optional<std::string> in_nvidia_wheels(const Site& site, const Framework& torch,
                                            const std::string& prefix) {
  const std::string shared = "cu" + std::to_string(torch.cuda_version.value_or(Version{}).major());
  for (const SearchFolder& entry : site.python->search_path) {
    auto folders = site.host.matching(path::join(entry.path, "nvidia"), "");
    // CUDA 13's wheels share one folder, such as cu13, which is tried last.
    std::erase_if(folders,
                  [](const auto& folder) { return path::filename(folder).starts_with("cu1"); });
    append(folders,
           {path::join(entry.path, "nvidia/" + shared), path::join(entry.path, "cusparselt")});
    for (const auto& folder : folders) {
      const auto files = site.host.matching(path::join(folder, "lib"), prefix);
      if (!files.empty()) return files.front();
    }
  }
  return std::nullopt;
}

void preload_wheels(ProcessModel& process, const Framework& torch, const text::Strings& prefixes) {
  for (const auto& prefix : prefixes) {
    const auto file = in_nvidia_wheels(process.site(), torch, prefix);
    if (file &&
        !process.load({.kind = LoadRequest::Kind::ctypes, .target = *file, .optional = true}))
      return;
  }
}

// torch loads its dependencies globally first, and falls back on NVIDIA's wheels anywhere on the
// search path. From 2.6 on it also preloads from them after a success, so that they win.
void load_global_dependencies(ProcessModel& process, const Framework& torch) {
  const std::string source =
      process.site().host.read_or_empty(path::join(torch.location, "__init__.py"));
  if (!text::contains(source, "libtorch_global_deps")) return;
  LoadRequest request{.kind = LoadRequest::Kind::ctypes,
                      .target = path::join(torch.location, "lib/libtorch_global_deps.so"),
                      .global = true,
                      .optional = true};
  if (!process.load(request)) {
    preload_wheels(process, torch, preload_prefixes(source));
    request.optional = false;
    process.load(request);
  } else if (const auto at = source.find("/proc/self/maps");
             at != std::string::npos && process.loaded("cudart")) {
    const auto named = preload_prefixes(source.substr(at, source.find("except", at) - at));
    preload_wheels(process, torch, named.empty() ? preload_prefixes(source) : named);
  }
}

void model_torch_import(ProcessModel& process, Framework& torch) {
  if (process.site().os() == Os::linux_gnu) load_global_dependencies(process, torch);
  if (process.site().os() == Os::windows) preload_torch_on_windows(process, torch);
  torch.native_modules = {process.import_extension(torch.location, "_C")};
  if (torch.build == Build::cuda) torch.compile_tools = extension_tools(process.site());
}

void model_torch_gpu_use(ProcessModel& process, const Framework& torch) {
  model_cudnn_parts(process);
  const auto caller = process.loaded("torch_cuda");
  if (!caller || process.site().os() == Os::windows) return;
  // Opened for the first compiled kernel and the first use of torch.linalg, in builds that have
  // them.
  for (const std::string name : {"libcaffe2_nvrtc.so", "libtorch_cuda_linalg.so"}) {
    const std::string file = path::join(torch.location, "lib/" + name);
    if (process.site().host.exists(file) || !process.site().ownership.named(name).empty()) {
      process.open_first_of({name, file}, name, *caller->path);
    }
  }
}

}  // namespace

FrameworkKind torch_kind() {
  return {.name = "PyTorch",
          .module = "torch",
          .package = "torch",
          .describe = describe_torch,
          .model_import = model_torch_import,
          .model_gpu_use = model_torch_gpu_use,
          .adapter = embedded::torch_adapter};
}

}  // namespace gpuvet
