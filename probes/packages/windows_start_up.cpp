#include "probes/packages/windows_start_up.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "probes/binary/pe.h"
#include "probes/machine/windows_variables.h"
#include "probes/packages/frameworks.h"

namespace gpuvet {
namespace {

using enum LoadRequest::Kind;

std::string start_up_source(const Site& site, const Framework& framework) {
  return site.host.read_or_empty(path::join(framework.location, "__init__.py"));
}

// In the order in which NTFS lists them.
text::Strings dlls_in(const Host& host, const std::string& folder) {
  text::Strings dlls = host.matching(folder, "");
  std::erase_if(dlls, [](const std::string& file) { return !text::lower(file).ends_with(".dll"); });
  std::ranges::sort(dlls, {}, [](const std::string& file) {
    return text::replace_all(text::lower(path::filename(file)), "_", "{");  // `_` follows Z.
  });
  return dlls;
}

text::Strings library_folders(const PythonEnvironment& python) {
  text::Strings folders{path::join(python.prefix, "Library/bin")};
  add_once(folders, path::join(python.base_prefix, "Library/bin"));
  return folders;
}

// torch's way, which Paddle has copied. The import ends at the first DLL that does not load.
void add_folders_and_preload(ProcessModel& process, const text::Strings& folders,
                             const text::Strings& dlls) {
  for (const auto& folder : folders) {
    if (process.site().host.is_folder(folder)) process.load({add_folder, folder});
  }
  for (const char* runtime : {"vcruntime140.dll", "msvcp140.dll", "vcruntime140_1.dll"}) {
    if (!process.load({.kind = ctypes, .target = runtime, .optional = true})) break;
  }
  for (const auto& dll : dlls) {
    if (!process.load({preload, dll})) break;
  }
}

std::string default_toolkit(const Host& host, const Version& cuda) {
  return path::join(toolkits_folder(host), "v" + cuda.major_minor().str());
}

// The toolkit's folders count only where no other folder has their DLLs.
text::Strings nvidia_folders_for_torch(const Host& host, const Framework& torch,
                                       const text::Strings& others) {
  const auto lack = [&](std::string_view prefix) {
    return std::ranges::all_of(others, [&](const std::string& folder) {
      return host.matching(folder, prefix, ".dll").empty();
    });
  };
  text::Strings folders;
  if (lack("nvToolsExt64_1")) {
    const std::string usual = path::join(program_files(host), "NVIDIA Corporation/NvToolsExt");
    folders.push_back(path::join(host.variable("NVTOOLSEXT_PATH").value_or(usual), "bin/x64"));
  }
  if (const auto& cuda = torch.cuda_version; cuda && lack("cudart64")) {
    const auto named = host.variable(fmt::format("CUDA_PATH_V{}_{}", cuda->major(), cuda->minor()));
    folders.push_back(path::join(named.value_or(default_toolkit(host, *cuda)), "bin"));
  }
  return folders;
}

// The newest torch has cuda.pathfinder load NVIDIA's wheels, and carries on where that fails.
void load_nvidia_wheels(ProcessModel& process) {
  const Site& site = process.site();
  for (const SearchFolder& entry : site.python->search_path) {
    for (const auto& wheel : site.host.matching(path::join(entry.path, "nvidia"), "")) {
      text::Strings dlls = dlls_in(site.host, path::join(wheel, "bin"));
      append(dlls, dlls_in(site.host, path::join(wheel, "bin/x86_64")));
      if (!dlls.empty()) process.load({add_folder, path::parent(dlls.front())});
      for (const auto& dll : dlls) process.load({.kind = ctypes, .target = dll, .optional = true});
    }
  }
}

// A name is tried in the folder of a flag, by the ordinary search, and in the default toolkit.
void open_for_paddle(ProcessModel& process, const Framework& paddle, const char* flag,
                     const text::Strings& names) {
  const Host& host = process.site().host;
  text::Strings targets;
  for (const auto& name : names) {
    if (const auto folder = host.variable(flag)) targets.push_back(path::join(*folder, name));
    targets.push_back(name);
    if (host.os() == Os::windows) {
      targets.push_back(path::join(default_toolkit(host, *paddle.cuda_version), "bin/" + name));
    }
  }
  process.open_first_of(targets, names.back(), paddle.native_modules.front());
}

}  // namespace

void preload_torch_on_windows(ProcessModel& process, const Framework& torch) {
  const Site& site = process.site();
  const std::string source = start_up_source(site, torch);
  const std::string own = path::join(torch.location, "lib");
  text::Strings folders{own};
  append(folders, library_folders(*site.python));
  // These two came with later releases.
  const auto* user_site =
      find_by(site.python->search_path, &SearchFolder::source, FolderSource::user_site);
  if (user_site != nullptr && text::contains(source, "userbase")) {
    folders.push_back(path::normalize(path::join(user_site->path, "../../Library/bin")));
  }
  if (text::contains(source, "py_root_bin_path")) {
    folders.push_back(path::join(site.python->prefix, "bin"));
  }
  append(folders, nvidia_folders_for_torch(site.host, torch, folders));
  text::Strings dlls = dlls_in(site.host, own);
  const bool uses_pathfinder = text::contains(source, "cuda.pathfinder");
  if (uses_pathfinder && torch.cuda_version) load_nvidia_wheels(process);
  if (uses_pathfinder && !text::contains(source, "\"*.dll\"")) {
    std::erase_if(dlls, [](const auto& dll) { return !path::filename(dll).starts_with("cudnn"); });
  }
  add_folders_and_preload(process, folders, dlls);
}

void add_paddle_folders_on_windows(ProcessModel& process, const Framework& paddle,
                                   const std::string& module_folder) {
  const std::string own = path::join(paddle.location, "libs");
  process.load({add_to_path, own});
  process.load({add_to_path, module_folder});
  process.load({add_folder, own});
}

void preload_paddle_on_windows(ProcessModel& process, const Framework& paddle) {
  const Site& site = process.site();
  const std::string facts =
      site.host.read_or_empty(path::join(paddle.location, "version/__init__.py"));
  const auto setting = assigned_string(facts, "with_pip_cuda_libraries");
  const bool uses_wheels =
      setting ? setting == "ON" : text::contains(start_up_source(site, paddle), "\"nvidia\"");
  if (process.has_problems() || !uses_wheels) return;
  text::Strings holders{path::join(paddle.location, "libs")};
  for (const char* wheel : {"cublas", "cuda_nvrtc", "cuda_runtime", "cudnn", "cufft", "curand",
                            "cusolver", "cusparse", "nvjitlink"}) {
    holders.push_back(
        path::join(path::parent(paddle.location), fmt::format("nvidia/{}/bin", wheel)));
  }
  text::Strings dlls;
  for (const auto& folder : holders) append(dlls, dlls_in(site.host, folder));
  std::erase_if(dlls, [](const std::string& dll) { return text::contains(dll, "32_"); });
  append(holders, library_folders(*site.python));
  add_folders_and_preload(process, holders, dlls);
}

void open_paddle_cuda_on_windows(ProcessModel& process, const Framework& paddle) {
  if (!paddle.cuda_version) return;
  const Version& cuda = *paddle.cuda_version;
  open_for_paddle(process, paddle, "FLAGS_cuda_dir",
                  {fmt::format("cublas64_{}{}.dll", cuda.major(), cuda.minor()),
                   fmt::format("cublas64_{}.dll", cuda.major())});
  if (!paddle.cudnn_version) return;
  open_for_paddle(process, paddle, "FLAGS_cudnn_dir",
                  {fmt::format("cudnn64_{}.dll", paddle.cudnn_version->major())});
}

void prepare_triton_on_windows(ProcessModel& process, const Framework& triton) {
  const std::string source = start_up_source(process.site(), triton);
  // Triton 2.0 imports torch first, and so finds torch's DLLs.
  if (text::contains("\n" + source, "\nimport torch")) model_import_of(process, torch_kind());
  // A wheel that delvewheel repaired adds the folder that holds its DLLs.
  if (!text::contains(source, "delvewheel")) return;
  for (const auto& folder :
       process.site().host.matching(path::parent(triton.location), "triton", ".libs")) {
    process.load({add_folder, folder});
  }
}

void open_zlib_for_cudnn(ProcessModel& process, const std::string& part) {
  const auto library = process.loaded("cudnn_" + part);
  const auto file = PeFile::open(process.site().host, library ? *library->path : "");
  if (!file) return;
  for (const PeImport& import : file->imports()) {
    if (import.delayed && text::lower(import.dll) == "zlibwapi.dll") {
      process.load({native, "zlibwapi.dll", *library->path});
    }
  }
}

}  // namespace gpuvet
