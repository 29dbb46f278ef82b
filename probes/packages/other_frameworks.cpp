// TensorFlow, JAX, ONNX Runtime and CuPy. Each imports without CUDA, and opens its libraries by
// name when it first looks for a GPU.

#include <fmt/core.h>

#include "catalog/tables/nvidia_libraries.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "embedded/cupy_adapter.h"
#include "embedded/jax_adapter.h"
#include "embedded/onnxruntime_adapter.h"
#include "embedded/tensorflow_adapter.h"
#include "probes/packages/extensions/torch_extensions.h"
#include "probes/packages/kind.h"
#include "probes/python/search_path.h"

namespace gpuvet {
namespace {

std::string library_name(const Site& site, std::string_view stem, int major) {
  return site.os() == Os::windows ? fmt::format("{}64_{}.dll", stem, major)
                                  : fmt::format("lib{}.so.{}", stem, major);
}

// The copies in NVIDIA's wheels, which some frameworks look for themselves, and then the bare name.
text::Strings from_wheels_or_by_name(const Site& site, const std::string& name) {
  text::Strings targets;
  for (const OwnedFile& file : site.ownership.named(name)) {
    if (file.package->name.starts_with("nvidia-") || file.package->installer == "conda") {
      targets.push_back(file.path);
    }
  }
  targets.push_back(name);
  return targets;
}

std::optional<Version> cuda_of_cublas_in(const Host& host, const std::string& file) {
  for (const auto& name : linked_libraries(host, file)) {
    const auto version = version_in_file_name(name);
    if (version && library_stem(name) == "cublas") return Version{version->major()};
  }
  return std::nullopt;
}

// Imports those of the modules that this release has.
void import_present(ProcessModel& process, Framework& framework, const std::string& folder,
                    const text::Strings& modules) {
  for (const auto& module : modules) {
    if (!process.site().host.matching(folder, module + ".").empty() &&
        !process.site().host.exists(path::join(folder, module + ".py"))) {
      framework.native_modules.push_back(process.import_extension(folder, module));
    }
  }
}

// Without its headers, build_info.py still has the versions of CUDA and cuDNN. The rest are known
// for CUDA 12.
std::optional<std::string> setting_in_build_info(const Site& site, const Framework& tensorflow,
                                                 std::string_view name) {
  const std::string info =
      site.host.read_or_empty(path::join(tensorflow.location, "python/platform/build_info.py"));
  const std::string key = name == "CUDNN" ? "'cudnn_version', '" : "'cuda_version', '";
  const auto at = info.find(key);
  const auto version =
      at != std::string::npos ? Version::parse(info.substr(at + key.size(), 16)) : std::nullopt;
  if (!version || (name != "CUDNN" && version->major() != 12)) return std::nullopt;
  return name == "CUFFT" || name == "CUSOLVER" ? "11" : std::to_string(version->major());
}

// "12" on Linux, and "64_110" on Windows: the part of a library's name that follows its stem.
std::optional<std::string> tensorflow_setting(const Site& site, const Framework& tensorflow,
                                              std::string_view name) {
  const std::string marker = fmt::format("#define TF_{}_VERSION \"", name);
  for (const char* folder : {"third_party/gpus/cuda", "external/local_config_cuda/cuda/cuda"}) {
    const std::string header = site.host.read_or_empty(
        path::join(tensorflow.location, fmt::format("include/{}/cuda_config.h", folder)));
    const auto at = header.find(marker);
    if (at == std::string::npos) continue;
    std::string value = text::split(header.substr(at + marker.size(), 32), "\"").front();
    if (!value.empty()) return value;
  }
  return site.os() == Os::windows ? std::nullopt : setting_in_build_info(site, tensorflow, name);
}

void describe_tensorflow(const Site& site, Framework& tensorflow) {
  const std::string info =
      site.host.read_or_empty(path::join(tensorflow.location, "python/platform/build_info.py"));
  if (text::contains(info, "'is_rocm_build', True")) {
    tensorflow.build = Build::other;
  } else if (text::contains(info, "'is_cuda_build', True") ||
             text::contains(info, "is_cuda_build = True")) {
    tensorflow.build = Build::cuda;
    std::string cuda = tensorflow_setting(site, tensorflow, "CUDA").value_or("");
    if (cuda.starts_with("64_")) cuda = cuda.substr(3, 2) + "." + cuda.substr(cuda.size() - 1);
    tensorflow.cuda_version = Version::parse(cuda);
  } else if (text::contains(info, "is_cuda_build")) {
    tensorflow.build = Build::cpu;
  }
}

void import_tensorflow(ProcessModel& process, Framework& tensorflow) {
  const std::string folder = path::join(tensorflow.location, "python");
  tensorflow.native_modules = {process.import_extension(folder, "_pywrap_tensorflow_internal")};
}

// It registers no GPU unless every one of these opens.
void use_gpu_in_tensorflow(ProcessModel& process, const Framework& tensorflow) {
  const auto core = process.loaded("tensorflow_framework");
  const std::string caller = core ? *core->path : tensorflow.native_modules.front();
  const std::vector<std::pair<const char*, const char*>> libraries{
      {"cudart", "CUDART"},     {"cublas", "CUBLAS"},     {"cufft", "CUFFT"},
      {"cusolver", "CUSOLVER"}, {"cusparse", "CUSPARSE"}, {"cudnn", "CUDNN"}};
  for (const auto& [stem, setting] : libraries) {
    const auto version = tensorflow_setting(process.site(), tensorflow, setting);
    if (!version) continue;
    const std::string name = process.site().os() == Os::windows
                                 ? fmt::format("{}{}.dll", stem, *version)
                                 : fmt::format("lib{}.so.{}", stem, *version);
    process.open_first_of({name}, name, caller);
  }
  model_cudnn_parts(process);
}

std::optional<std::string> jax_cuda_plugin(const Site& site) {
  for (const SearchFolder& entry : site.python->search_path) {
    for (const auto& folder :
         site.host.matching(path::join(entry.path, "jax_plugins"), "xla_cuda")) {
      if (site.host.is_file(path::join(folder, "__init__.py"))) return folder;
    }
  }
  return std::nullopt;
}

void describe_jax(const Site& site, Framework& jax) {
  const auto jaxlib = locate_module(site.host, *site.python, "jaxlib");
  if (const auto plugin = jax_cuda_plugin(site)) {
    jax.build = Build::cuda;
    jax.cuda_version = Version::parse(text::replace_all(path::filename(*plugin), "xla_cuda", ""));
  } else if (!jaxlib.empty()) {
    // Before the plug-in, CUDA's kernels were in jaxlib itself.
    const auto kernels = site.host.matching(path::join(jaxlib.front(), "cuda"), "_", ".so");
    jax.build = kernels.empty() ? Build::cpu : Build::cuda;
  }
}

void import_jax(ProcessModel& process, Framework& jax) {
  const auto jaxlib = locate_module(process.site().host, *process.site().python, "jaxlib");
  if (!jaxlib.empty()) import_present(process, jax, jaxlib.front(), {"_jax", "xla_extension"});
}

void use_gpu_in_jax(ProcessModel& process, const Framework& jax) {
  const Site& site = process.site();
  const auto folder = jax_cuda_plugin(site);
  if (!folder || !jax.cuda_version) return;
  const std::string plugin = path::join(*folder, "xla_cuda_plugin.so");
  if (!process.load({.kind = LoadRequest::Kind::native, .target = plugin})) return;
  const int cuda = jax.cuda_version->major();
  const int cudnn = Version::parse(jax.version) >= Version{0, 4, 29} ? 9 : 8;
  for (const auto& name : {library_name(site, "cudart", cuda), library_name(site, "cublas", cuda),
                           library_name(site, "cudnn", cudnn)}) {
    process.open_first_of(from_wheels_or_by_name(site, name), name, plugin);
  }
  model_cudnn_parts(process);
}

std::string onnxruntime_provider(const Site& site, const Framework& runtime, const char* name) {
  return path::join(runtime.location,
                    site.os() == Os::windows
                        ? fmt::format("capi/onnxruntime_providers_{}.dll", name)
                        : fmt::format("capi/libonnxruntime_providers_{}.so", name));
}

void describe_onnxruntime(const Site& site, Framework& runtime) {
  const std::string provider = onnxruntime_provider(site, runtime, "cuda");
  // A CPU twin that was installed later leaves the provider behind, and never opens it.
  const Package* owner = site.ownership.owner_of(provider);
  const bool is_left_over =
      owner != nullptr && runtime.package == "onnxruntime" && owner->name == "onnxruntime-gpu";
  if ((site.host.exists(provider) && !is_left_over) || runtime.package == "onnxruntime-gpu") {
    runtime.build = Build::cuda;
    runtime.cuda_version = cuda_of_cublas_in(site.host, provider);
  } else if (!runtime.package.empty()) {
    runtime.build = runtime.package == "onnxruntime" ? Build::cpu : Build::other;
  }
}

void import_onnxruntime(ProcessModel& process, Framework& runtime) {
  const std::string folder = path::join(runtime.location, "capi");
  runtime.native_modules = {process.import_extension(folder, "onnxruntime_pybind11_state")};
}

// The first session that asks for CUDA opens the provider, and falls back on the CPU if that fails.
void use_gpu_in_onnxruntime(ProcessModel& process, const Framework& runtime) {
  const Site& site = process.site();
  if (!site.host.exists(onnxruntime_provider(site, runtime, "shared"))) return;  // Before 1.8.
  for (const char* name : {"shared", "cuda"}) {
    process.load({.kind = LoadRequest::Kind::native,
                  .target = onnxruntime_provider(site, runtime, name),
                  .global = name == std::string_view("shared")});
  }
  model_cudnn_parts(process);
}

std::string cupy_backend(const Framework& cupy, const char* folder) {
  return path::join(path::parent(cupy.location), fmt::format("cupy_backends/cuda/{}", folder));
}

void describe_cupy(const Site& site, Framework& cupy) {
  cupy.build = text::contains(cupy.package, "rocm") ? Build::other : Build::cuda;
  for (const auto& file : site.host.matching(cupy_backend(cupy, "libs"), "cublas.cp")) {
    cupy.cuda_version = cuda_of_cublas_in(site.host, file);
  }
}

void import_cupy(ProcessModel& process, Framework& cupy) {
  const Site& site = process.site();
  if (site.os() == Os::windows && !site.machine.toolkits.empty()) {
    for (const char* folder : {"bin", "bin/x64"}) {
      process.load(
          {LoadRequest::Kind::add_folder, path::join(site.machine.toolkits.front().path, folder)});
    }
  }
  cupy.native_modules = {process.import_extension(cupy_backend(cupy, "api"), "runtime")};
}

// NVRTC compiles every kernel. From 14 on, CuPy also looks in NVIDIA's wheels and in the toolkit.
void use_gpu_in_cupy(ProcessModel& process, const Framework& cupy) {
  const Site& site = process.site();
  // From CUDA 11.2 on, NVRTC keeps its name within a major version.
  if (!cupy.cuda_version || (cupy.cuda_version < Version{12} && !cupy.package.ends_with("11x")))
    return;
  const int cuda = cupy.cuda_version->major();
  const bool windows = site.os() == Os::windows;
  const bool searches = Version::parse(cupy.version) >= Version{14};
  for (const auto& name : {windows ? fmt::format("nvrtc64_{}{}_0.dll", cuda, cuda == 11 ? 2 : 0)
                                   : library_name(site, "nvrtc", cuda) + (cuda == 11 ? ".2" : ""),
                           library_name(site, "cublas", cuda)}) {
    text::Strings targets = searches ? from_wheels_or_by_name(site, name) : text::Strings{name};
    for (const Toolkit& toolkit : site.machine.toolkits) {
      for (const char* folder : {"lib64/", "bin/", "bin/x64/"}) {
        if (searches || windows) targets.push_back(path::join(toolkit.path, folder + name));
      }
    }
    process.open_first_of(targets, name, cupy.native_modules.front());
  }
}

}  // namespace

std::vector<FrameworkKind> other_framework_kinds() {
  return {{.name = "TensorFlow",
           .module = "tensorflow",
           .package = "tensorflow",
           .describe = describe_tensorflow,
           .model_import = import_tensorflow,
           .model_gpu_use = use_gpu_in_tensorflow,
           .adapter = embedded::tensorflow_adapter},
          {.name = "JAX",
           .module = "jax",
           .package = "jax",
           .describe = describe_jax,
           .model_import = import_jax,
           .model_gpu_use = use_gpu_in_jax,
           .adapter = embedded::jax_adapter},
          {.name = "ONNX Runtime",
           .module = "onnxruntime",
           .package = "onnxruntime-gpu",
           .describe = describe_onnxruntime,
           .model_import = import_onnxruntime,
           .model_gpu_use = use_gpu_in_onnxruntime,
           .adapter = embedded::onnxruntime_adapter,
           .uses_first_gpu_only = true},
          {.name = "CuPy",
           .module = "cupy",
           .package = "cupy-cuda12x",
           .describe = describe_cupy,
           .model_import = import_cupy,
           .model_gpu_use = use_gpu_in_cupy,
           .adapter = embedded::cupy_adapter}};
}

}  // namespace gpuvet
