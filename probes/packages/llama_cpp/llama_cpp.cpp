#include <algorithm>

#include "catalog/tables/nvidia_libraries.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "embedded/llama_cpp_adapter.h"
#include "probes/packages/gpu_signs.h"
#include "probes/packages/kind.h"
#include "probes/packages/native_files.h"

namespace gpuvet {
namespace {

// Up to 0.2.79 it lay in the package's own folder.
std::string llama_library(const Site& site, const Framework& llama) {
  const char* name = site.os() == Os::windows ? "llama.dll" : "libllama.so";
  if (const auto folder = site.host.variable("LLAMA_CPP_LIB_PATH"))
    return path::join(*folder, name);
  const bool is_old = site.host.exists(path::join(llama.location, name)) &&
                      !site.host.is_folder(path::join(llama.location, "lib"));
  return path::join(is_old ? llama.location : path::join(llama.location, "lib"), name);
}

// It is compiled as it is installed, and for the CPU alone unless a flag says otherwise.
void describe_llama_cpp(const Site& site, Framework& llama) {
  const std::string library = llama_library(site, llama);
  // conda's links to the libraries of another package, which may open any back end.
  if (!site.host.is_file(library) || llama.installer == "conda") return;
  const text::Strings files = native_files_below(site.host, path::parent(library));
  const auto is_for_other_gpus = [](const std::string& file) {
    return has(text::words("ggml-vulkan ggml-hip ggml-sycl ggml-opencl ggml-kompute ggml-musa"),
               library_stem(path::filename(file)));
  };
  llama.build = std::ranges::any_of(files, is_for_other_gpus) ? Build::other : Build::cpu;
  if (gpu_signs_in(site, files).cuda) llama.build = Build::cuda;
}

void import_llama_cpp(ProcessModel& process, Framework& llama) {
  using enum LoadRequest::Kind;
  const Site& site = process.site();
  const std::string library = llama_library(site, llama);
  if (llama.installer == "conda" && !site.host.exists(library)) return;
  process.load({add_folder, path::parent(library)});
  process.load({add_to_path, path::parent(library)});
  if (const auto toolkit = site.host.variable("CUDA_PATH");
      toolkit && site.host.os() == Os::windows) {
    for (const char* name : {"lib", "bin"}) {
      const std::string folder = path::join(*toolkit, name);
      process.load({add_folder, folder});
      if (!site.host.is_folder(folder)) llama.absent_dll_folder = folder;
    }
  }
  // On Windows the releases differ in whether they search PATH or the added folders.
  if (site.os() != Os::windows ||
      !process.load({.kind = native, .target = library, .optional = true}))
    process.load({site.os() == Os::windows ? preload : ctypes, library});
  llama.native_modules = {library};
}

}  // namespace

FrameworkKind llama_cpp_kind() {
  return {.name = "llama-cpp-python",
          .module = "llama_cpp",
          .package = "llama-cpp-python",
          .describe = describe_llama_cpp,
          .model_import = import_llama_cpp,
          .adapter = embedded::llama_cpp_adapter};
}

}  // namespace gpuvet
