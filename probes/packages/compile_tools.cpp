#include "probes/packages/compile_tools.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "probes/machine/toolkits.h"
#include "probes/python/interpreter.h"

namespace gpuvet {
namespace {

using enum ToolKind;

bool is_windows(const Site& site) { return site.os() == Os::windows; }
// Whether this machine's PATH and system folders are those that the Python would see.
bool is_native(const Site& site) { return site.os() == site.host.os(); }

std::optional<std::string> first_file(const Host& host, const text::Strings& folders,
                                      const std::string& name) {
  for (const auto& folder : folders) {
    if (host.is_file(path::join(folder, name))) return path::join(folder, name);
  }
  return std::nullopt;
}

// As in a terminal where the environment is active.
std::optional<std::string> program(const Site& site, const std::string& name) {
  if (text::contains(name, "/") || text::contains(name, "\\")) {
    return site.host.is_file(name) ? std::optional(name) : std::nullopt;
  }
  text::Strings folders;
  for (const char* folder : {"bin", "Scripts", "Library/bin"}) {
    folders.push_back(path::join(site.python->prefix, folder));
  }
  const auto own = first_file(site.host, folders, is_windows(site) ? name + ".exe" : name);
  return own ? own : find_program(site.host, name);
}

// GCC's release is in the name of the real file, or of the one folder of its parts.
std::optional<Version> gcc_version(const Host& host, const std::string& compiler) {
  const std::string real = host.real_path(compiler);
  const std::string name = path::filename(real);
  if (text::contains(name, "clang") || text::contains(name, "ccache")) return std::nullopt;
  if (auto version = Version::parse(name.substr(name.rfind('-') + 1))) return version;
  text::Strings releases;
  for (const auto& target :
       host.matching(path::join(path::parent(path::parent(real)), "lib/gcc"), "x86_64")) {
    append(releases, host.list(target));
  }
  return releases.size() == 1 ? Version::parse(releases.front()) : std::nullopt;
}

CompileTool unix_compiler(const Site& site, ToolKind kind, const std::string& variable,
                          text::Strings names) {
  CompileTool tool;
  // In "ccache gcc -B folder", the compiler is the last word before the options.
  text::Strings chosen = text::words(site.host.variable(variable).value_or(""));
  chosen.erase(std::ranges::find_if(chosen, [](const auto& word) { return word.starts_with('-'); }),
               chosen.end());
  if (!chosen.empty()) {
    names = {chosen.back()};
    tool = {.kind = kind,
            .search = ToolSearch::named_by_variable,
            .places = names,
            .variable = variable};
  } else {
    tool = {.kind = kind, .search = ToolSearch::names_on_path, .places = names};
    // Activating a conda environment sets the variable to its own compiler.
    names.insert(names.begin(), "x86_64-conda-linux-gnu-" + names.front());
  }
  for (const auto& name : names) {
    if (!tool.path) tool.path = program(site, name);
  }
  if (tool.path) tool.version = gcc_version(site.host, *tool.path);
  return tool;
}

void add_visual_studio(const Site& site, ToolKind kind, std::vector<CompileTool>& tools) {
  if (!site.machine.windows) return;
  CompileTool tool{.kind = kind, .search = ToolSearch::visual_studio};
  for (const VisualStudio& studio : site.machine.windows->visual_studios) {
    if (studio.compiler <= tool.version) continue;
    tool.path = studio.path;
    tool.version = studio.compiler;
  }
  // A developer prompt names the toolset that it has chosen.
  if (const auto chosen = Version::parse(site.host.variable("VCToolsVersion").value_or(""))) {
    tool.path = site.host.variable("VCToolsInstallDir").value_or("that of VCToolsVersion");
    tool.version = chosen;
  }
  if (!tool.path) tool.path = program(site, "cl");
  tools.push_back(tool);
}

CompileTool python_header(const Site& site) {
  const PythonEnvironment& python = *site.python;
  const std::string include = path::join(python.base_prefix, "include");
  const std::string versioned = "python" + python.version.major_minor().str();
  text::Strings folders;
  for (const char* abi_flags : {"", "t", "m", "d", "td"})
    folders.push_back(path::join(include, versioned + abi_flags));
  folders.push_back(include);
  return {.kind = python_headers,
          .path = first_file(site.host, folders, "Python.h"),
          .places = {is_windows(site) ? include : path::join(include, versioned)}};
}

// The linker takes -lcuda to mean libcuda.so, which only some of the driver's packages have.
CompileTool libcuda_for_linker(const Site& site, const std::string& driver) {
  text::Strings folders{path::parent(driver), "/usr/lib/x86_64-linux-gnu", "/usr/lib64",
                        "/usr/lib"};
  append(folders, site.host.folders_in("TRITON_LIBCUDA_PATH"));
  append(folders, site.host.folders_in("LIBRARY_PATH"));
  return {.kind = libcuda_link,
          .path = first_file(site.host, folders, "libcuda.so"),
          .places = {driver}};
}

CompileTool triton_assembler(const Site& site, const Framework& triton) {
  const std::string name = is_windows(site) ? "ptxas.exe" : "ptxas";
  const text::Strings own{path::join(triton.location, "backends/nvidia/bin"),
                          path::join(triton.location, "third_party/cuda/bin")};
  CompileTool tool{
      .kind = ptxas, .path = first_file(site.host, own, name), .places = {own.front()}};
  if (const auto chosen = site.host.variable("TRITON_PTXAS_PATH"); chosen && !tool.path) {
    tool.path = program(site, *chosen);
  }
  // Only the wheels for Linux rely on their own copy alone.
  if (tool.path || (triton.installer != "conda" && !is_windows(site))) return tool;
  tool.path = program(site, "ptxas");
  tool.search = ToolSearch::place_and_path;
  for (const Toolkit& toolkit : site.machine.toolkits) {
    if (!tool.path) tool.path = first_file(site.host, {path::join(toolkit.path, "bin")}, name);
  }
  return tool;
}

std::optional<int> number_after(std::string_view header, std::string_view marker) {
  const auto at = header.find(marker);
  if (at == std::string_view::npos) return std::nullopt;
  const auto number = Version::parse(header.substr(at + marker.size(), 8));
  return number ? std::optional(number->major()) : std::nullopt;
}

// The checks that end in "unsupported GNU version" and "unsupported Microsoft Visual Studio
// version". _MSC_VER 1939 is the toolset 14.39.
void read_host_limits(const Site& site, const std::string& home, CompileTool& tool) {
  const auto file = first_file(
      site.host, {path::join(home, "include"), path::join(home, "targets/x86_64-linux/include")},
      "crt/host_config.h");
  const std::string header = site.host.read_or_empty(file.value_or(""));
  const auto toolset = [](int number) { return Version{14, std::max(number - 1900, 0)}; };
  if (!is_windows(site)) {
    if (const auto newest = number_after(header, "#if __GNUC__ > "))
      tool.newest_host = Version{*newest};
    return;
  }
  if (const auto oldest = number_after(header, "#if _MSC_VER < "))
    tool.oldest_host = toolset(*oldest);
  if (const auto end = number_after(header, "|| _MSC_VER >= "))
    tool.newest_host = toolset(*end - 1);
  if (const auto last = number_after(header, "|| _MSC_VER > ")) tool.newest_host = toolset(*last);
}

// torch.utils.cpp_extension takes the first of these, whether or not it holds nvcc.
CompileTool torch_nvcc(const Site& site) {
  const Host& host = site.host;
  CompileTool tool{.kind = nvcc, .search = ToolSearch::any_toolkit};
  std::string home;
  bool is_usual = false;
  for (const char* variable : {"CUDA_PATH", "CUDA_HOME"}) {
    if (host.variable(variable).value_or("").empty()) continue;
    home = *host.variable(variable);
    tool = {.kind = nvcc, .places = {fmt::format("{}={}", variable, home)}};
  }
  if (const auto on_path = home.empty() ? program(site, "nvcc") : std::nullopt) {
    home = path::parent(path::parent(*on_path));
    tool = {.kind = nvcc, .places = {"PATH"}};
    if (!host.is_folder(path::join(home, "nvvm"))) {
      home = path::parent(path::parent(host.real_path(*on_path)));
    }
  } else if (home.empty()) {
    const auto* usual =
        find_by(site.machine.toolkits, &Toolkit::discovery, Discovery::usual_folder);
    home = is_windows(site) && usual != nullptr ? usual->path : "/usr/local/cuda";
    is_usual = true;
  }
  tool.path = first_file(host, {path::join(home, "bin")}, is_windows(site) ? "nvcc.exe" : "nvcc");
  if (!tool.path) return tool;
  if (is_usual) tool.search = ToolSearch::usual_folder;
  tool.version = toolkit_version(host, home);
  read_host_limits(site, home, tool);
  return tool;
}

}  // namespace

std::vector<CompileTool> triton_tools(const Site& site, const Framework& triton) {
  if (!is_native(site) || triton.build != Build::cuda) return {};
  const Host& host = site.host;
  // The file that compiles a kernel's launcher has moved twice. Without one, its needs are unknown.
  const auto is_there = [&](const char* file) {
    return host.is_file(path::join(triton.location, file));
  };
  if (!is_there("backends/nvidia/driver.py") && !is_there("common/build.py") &&
      !is_there("compiler.py")) {
    return {};
  }
  std::vector<CompileTool> tools{python_header(site)};
  if (host.is_folder(path::join(triton.location, "backends/nvidia")) ||
      host.is_folder(path::join(triton.location, "third_party/cuda"))) {
    tools.push_back(triton_assembler(site, triton));
  }
  if (is_windows(site)) {
    // triton-windows carries a small C compiler.
    if (!host.is_folder(path::join(triton.location, "runtime/tcc")) && !host.variable("CC")) {
      add_visual_studio(site, c_compiler, tools);
    }
    return tools;
  }
  tools.push_back(unix_compiler(site, c_compiler, "CC", {"gcc", "clang"}));
  const auto says = [&](const char* file, std::string_view words) {
    return text::contains(host.read_or_empty(path::join(triton.location, file)), words);
  };
  if (const auto& driver = site.machine.driver.cuda.path;
      driver && (says("backends/nvidia/driver.py", "libraries = ['cuda']") ||
                 says("common/build.py", "-lcuda") || says("compiler.py", "-lcuda"))) {
    tools.push_back(libcuda_for_linker(site, *driver));
  }
  return tools;
}

std::vector<CompileTool> extension_tools(const Site& site) {
  if (!is_native(site)) return {};
  std::vector<CompileTool> tools{torch_nvcc(site)};
  if (is_windows(site)) {
    add_visual_studio(site, cxx_compiler, tools);
  } else {
    tools.push_back(unix_compiler(site, cxx_compiler, "CXX", {"c++", "g++"}));
  }
  return tools;
}

std::vector<CompileTool> deepspeed_tools(const Site& site) {
  std::vector<CompileTool> tools = extension_tools(site);
  if (tools.empty()) return tools;
  tools.push_back({.kind = ninja,
                   .path = program(site, "ninja"),
                   .search = ToolSearch::names_on_path,
                   .places = {"ninja"}});
  tools.push_back(python_header(site));
  if (is_windows(site)) return tools;
  text::Strings folders{path::join(site.python->base_prefix, "include"), "/usr/include",
                        "/usr/local/include"};
  append(folders, site.host.folders_in("CPATH"));
  for (const auto& flag : text::words(site.host.variable("CFLAGS").value_or(""))) {
    if (flag.starts_with("-I")) folders.push_back(flag.substr(2));
  }
  tools.push_back({.kind = libaio,
                   .path = first_file(site.host, folders, "libaio.h"),
                   .search = ToolSearch::header_folders,
                   .places = folders});
  return tools;
}

}  // namespace gpuvet
