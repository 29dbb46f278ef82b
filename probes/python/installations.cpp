#include "probes/python/installations.h"

#include <algorithm>

#include "core/base/json.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "probes/machine/windows_variables.h"
#include "probes/python/applications.h"
#include "probes/python/windows_pythons.h"

namespace gpuvet {
namespace {

struct KernelSpec {
  text::Strings argv;
  GPUVET_FIELDS(argv)
};

std::string home_of(const Host& host) {
  return host.variable(host.os() == Os::windows ? "USERPROFILE" : "HOME").value_or("");
}

// The folder that `variable` names, or else `usual` in the user's home. Empty if neither is known.
std::string folder_from(const Host& host, const char* variable, const char* usual) {
  const std::string home = home_of(host);
  return host.variable(variable).value_or(home.empty() ? "" : path::join(home, usual));
}

text::Strings conda_prefixes(const Host& host) {
  text::Strings roots{folder_from(host, "MAMBA_ROOT_PREFIX", "micromamba"), "/opt/conda"};
  if (const auto conda = host.variable("CONDA_EXE"))
    roots.push_back(path::parent(path::parent(*conda)));
  const std::string home = home_of(host);
  text::Strings prefixes;
  if (!home.empty()) {
    for (const char* name :
         {"miniconda3", "anaconda3", "miniforge3", "mambaforge", ".conda", ".local/share/mamba"}) {
      roots.push_back(path::join(home, name));
    }
    const std::string listed = host.read_or_empty(path::join(home, ".conda/environments.txt"));
    for (const auto line : text::lines(listed)) prefixes.emplace_back(text::trim(line));
  }
  for (const auto& root : roots) {
    prefixes.push_back(root);
    append(prefixes, host.matching(path::join(root, "envs"), ""));
  }
  return prefixes;
}

std::optional<std::string> venv_of(const Host& host, const std::string& interpreter) {
  const std::string prefix = path::parent(path::parent(interpreter));
  return host.is_file(path::join(prefix, "pyvenv.cfg")) ? std::optional(prefix) : std::nullopt;
}

}  // namespace

bool same_environment(const Host& host, const std::string& one, const std::string& other) {
  const auto first = venv_of(host, one);
  const auto second = venv_of(host, other);
  if (first || second) return first && second && host.same_file(*first, *second);
  // conda hard-links one interpreter into many environments, so the files' identity says nothing.
  const std::string real = host.real_path(one);
  const std::string other_real = host.real_path(other);
  return host.same_file(path::parent(real), path::parent(other_real)) &&
         host.same_file(real, other_real);
}

std::vector<Interpreter> all_interpreters(const Host& host, const Machine& machine) {
  std::vector<Interpreter> all;
  const auto add = [&](const std::string& place, Discovery discovery) {
    if (!path::is_absolute(place) || !host.exists(place) || is_store_placeholder(host, place))
      return;
    const auto found = named_interpreter(host, place);
    const auto is_known = [&](const Interpreter& known) {
      return same_environment(host, known.path, found->path);
    };
    if (found && std::ranges::none_of(all, is_known)) all.push_back({found->path, discovery});
  };
  const auto add_children = [&](const std::string& folder, Discovery discovery) {
    for (const auto& child : host.matching(folder, "")) {
      if (host.is_folder(child)) add(child, discovery);
    }
  };
  for (const auto& [variable, discovery] : environment_variables)
    add(host.variable(variable).value_or(""), discovery);
  for (const auto& folder : host.folders_in("PATH")) {
    for (const char* name : {"python3", "python.exe"})
      add(path::join(folder, name), Discovery::path_variable);
  }
  for (const Interpreter& one : application_pythons(host)) add(one.path, one.discovery);
  for (const Interpreter& one : pythons_further_down(host)) add(one.path, one.discovery);
  for (const auto& prefix : conda_prefixes(host)) add(prefix, Discovery::conda);
  add_children(path::join(folder_from(host, "PIXI_HOME", ".pixi"), "envs"), Discovery::conda);
  add_children(path::join(folder_from(host, "PYENV_ROOT", ".pyenv"), "versions"), Discovery::pyenv);
  add_children(folder_from(host, "UV_PYTHON_INSTALL_DIR", ".local/share/uv/python"), Discovery::uv);
  add_children(folder_from(host, "WORKON_HOME", ".virtualenvs"), Discovery::virtualenvwrapper);
  add_children(folder_from(host, "WORKON_HOME", ".local/share/virtualenvs"), Discovery::pipenv);
  add_children(folder_from(host, "POETRY_VIRTUALENVS_PATH", ".cache/pypoetry/virtualenvs"),
               Discovery::poetry);
  for (const auto& python :
       machine.windows ? machine.windows->pythons : std::vector<InstalledPython>{}) {
    add(python.interpreter, python.discovery);
  }
  return all;
}

std::vector<JupyterKernel> jupyter_kernels(const Host& host, const text::Strings& prefixes) {
  const bool windows = host.os() == Os::windows;
  text::Strings folders = host.folders_in("JUPYTER_PATH");
  folders.push_back(folder_from(host, "JUPYTER_DATA_DIR",
                                windows ? "AppData/Roaming/jupyter" : ".local/share/jupyter"));
  for (const auto& prefix : prefixes) folders.push_back(path::join(prefix, "share/jupyter"));
  append(folders, windows ? text::Strings{path::join(program_data(host), "jupyter")}
                          : text::Strings{"/usr/local/share/jupyter", "/usr/share/jupyter"});
  std::vector<JupyterKernel> kernels;
  for (const auto& folder : folders) {
    if (folder.empty()) continue;
    for (const auto& kernel : host.matching(path::join(folder, "kernels"), "")) {
      const auto spec =
          json::decode<KernelSpec>(host.read_or_empty(path::join(kernel, "kernel.json")));
      if (!spec || spec->argv.empty() ||
          !text::lower(path::filename(spec->argv[0])).starts_with("python"))
        continue;
      // A bare `python` means the interpreter that runs Jupyter, which is the one it came with.
      const auto own = named_interpreter(host, path::parent(path::parent(folder)));
      if (!path::is_absolute(spec->argv[0]) && !own) continue;
      kernels.push_back(
          {path::filename(kernel), path::is_absolute(spec->argv[0]) ? spec->argv[0] : own->path});
    }
  }
  return kernels;
}

std::optional<std::string> interpreter_of_script(const Host& host, const std::string& script) {
  const auto file = host.map(script);
  if (!file || file->bytes.size() > Host::max_text_bytes) return std::nullopt;
  // pip.exe is a launcher with the same first line near its end.
  const auto at = file->bytes.starts_with("MZ") ? file->bytes.rfind("#!") : file->bytes.find("#!");
  if (at == std::string_view::npos) return std::nullopt;
  const auto line = file->bytes.substr(at + 2, 1024);
  const std::string named(text::trim(line.substr(0, line.find('\n')), " \r\""));
  const bool is_python = text::lower(path::filename(named)).starts_with("python");
  return is_python && host.is_file(named) ? std::optional(named) : std::nullopt;
}

}  // namespace gpuvet
