#include "catalog/tables/nvidia_libraries.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "embedded/ctranslate2_adapter.h"
#include "probes/packages/frameworks.h"
#include "probes/packages/gpu_signs.h"
#include "probes/packages/opened_libraries.h"

namespace gpuvet {
namespace {

std::vector<NamedLibrary> cublas_named_by(const Site& site, const Framework& engine) {
  const auto is_cublas = [](const std::string& name) { return library_stem(name) == "cublas"; };
  return libraries_named_in(site.host, native_files_of(site, engine), is_cublas);
}

// PyPI's wheels for x86-64 are all built for CUDA, so one with no sign of it is not understood.
void describe_ctranslate2(const Site& site, Framework& engine) {
  if (gpu_signs_in(site, native_files_of(site, engine)).cuda) engine.build = Build::cuda;
  for (const NamedLibrary& cublas : cublas_named_by(site, engine))
    engine.cuda_version = version_in_file_name(cublas.names.front());
  const Package* package = find_by(site.python->packages, &Package::name, engine.package);
  if (package != nullptr && package->installer == "conda")
    engine.build = text::contains(package->build, "cuda") ? Build::cuda : Build::cpu;
}

void import_ctranslate2(ProcessModel& process, Framework& engine) {
  if (process.site().os() == Os::windows) {
    process.load({LoadRequest::Kind::add_folder, engine.location});
    for (const auto& dll : process.site().host.matching(engine.location, "", ".dll"))
      process.load({LoadRequest::Kind::ctypes, dll});
  }
  engine.native_modules = {process.import_extension(engine.location, "_ext")};
}

// src/cuda/cublas_stub.cc opens cuBLAS, on Windows also from CUDA_PATH.
void use_gpu_in_ctranslate2(ProcessModel& process, const Framework& engine) {
  const Site& site = process.site();
  // Its converters import PyTorch if they can, whose cuBLAS then serves it too.
  import_torch_first(process);
  text::Strings folders;
  if (const auto toolkit = site.host.variable("CUDA_PATH"); toolkit && site.os() == Os::windows)
    folders.push_back(path::join(*toolkit, "bin"));
  for (const NamedLibrary& library : cublas_named_by(site, engine))
    open_named(process, library, folders);
  // From 4.6.3 on, the wheels do not use cuDNN, though those for Windows still carry it.
  if (engine.installer == "conda" || Version::parse(engine.version) < Version{4, 6, 3})
    model_cudnn_parts_in(process, engine.on_import);
}

}  // namespace

FrameworkKind ctranslate2_kind() {
  return {.name = "CTranslate2",
          .module = "ctranslate2",
          .package = "ctranslate2",
          .describe = describe_ctranslate2,
          .model_import = import_ctranslate2,
          .model_gpu_use = use_gpu_in_ctranslate2,
          .adapter = embedded::ctranslate2_adapter};
}

}  // namespace gpuvet
