#include "probes/python/interpreter.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/path.h"
#include "probes/python/applications.h"
#include "probes/python/bundle.h"
#include "probes/python/windows_pythons.h"

namespace gpuvet {
namespace {

std::string program_file(const Host& host, const std::string& name) {
  const bool needs_suffix = host.os() == Os::windows && !text::lower(name).ends_with(".exe");
  return needs_suffix ? name + ".exe" : name;
}

std::optional<std::string> interpreter_in(const Host& host, const std::string& folder) {
  for (const char* name :
       {"bin/python", "bin/python3", "Scripts/python.exe", "python.exe", "python", "python3"}) {
    std::string candidate = path::join(folder, name);
    if (host.exists(candidate) && !host.is_folder(candidate)) return candidate;
  }
  return std::nullopt;
}

bool is_script(const Host& host, const std::string& file) {
  const auto mapped = host.map(file);
  return mapped && mapped->bytes.starts_with("#!");
}

// pyenv's choice: the variable, else the nearest .python-version, else the global one.
text::Strings pyenv_versions(const Host& host, const std::string& root) {
  if (const auto chosen = host.variable("PYENV_VERSION"); chosen && !chosen->empty()) {
    return text::split(*chosen, ":");
  }
  for (std::string folder = host.working_folder();; folder = path::parent(folder)) {
    if (const auto local = host.read(path::join(folder, ".python-version"))) {
      return text::words(*local);
    }
    if (folder == path::parent(folder)) break;
  }
  return text::words(host.read(path::join(root, "version")).value_or("system"));
}

// "3.11" stands for the newest installed 3.11.x.
std::string pyenv_folder(const Host& host, const std::string& root, const std::string& version) {
  const std::string versions = path::join(root, "versions");
  std::string best = path::join(versions, version);
  if (host.is_folder(best)) return best;
  for (const auto& folder : host.matching(versions, version + ".")) {
    if (Version::parse(path::filename(folder)) >= Version::parse(path::filename(best)))
      best = folder;
  }
  return best;
}

// A wrapper script hides which interpreter it starts. pyenv's shims are common enough to follow.
Result<Interpreter> behind_wrapper(const Host& host, Interpreter found) {
  if (!is_script(host, found.path)) return found;
  const std::string shims = path::parent(found.path);
  const std::string name = path::filename(found.path);
  if (path::filename(shims) == "shims" && text::contains(host.read_or_empty(found.path), "pyenv")) {
    const std::string root = path::parent(shims);
    for (const auto& version : pyenv_versions(host, root)) {
      text::Strings folders{path::join(pyenv_folder(host, root, version), "bin")};
      if (version == "system") folders = host.folders_in("PATH");
      for (const auto& folder : folders) {
        const std::string file = path::join(folder, name);
        if (host.is_file(file) && !is_script(host, file))
          return Interpreter{file, Discovery::pyenv};
      }
    }
  }
  return Error{fmt::format("{} is a script, not a Python interpreter", found.path)};
}

}  // namespace

std::optional<std::string> find_program(const Host& host, const std::string& name) {
  for (const auto& folder : host.folders_in("PATH")) {
    std::string candidate = path::join(host.absolute(folder), program_file(host, name));
    if (host.is_file(candidate)) return candidate;
  }
  return std::nullopt;
}

Result<Interpreter> named_interpreter(const Host& host, const std::string& path) {
  if (path.empty()) return Error{"the path is empty"};
  std::optional<std::string> file = host.absolute(path);
  if (host.is_folder(*file)) {
    const std::string folder = *file;
    file = interpreter_in(host, folder);
    if (!file) file = bundle_program_in(host, folder);
    // An application's own folder, such as ComfyUI's.
    if (const auto below = file ? text::Strings{} : environments_in(host, folder);
        below.size() == 1)
      file = interpreter_in(host, below.front());
    if (!file) return Error{fmt::format("{} is a folder with no Python interpreter in it", path)};
  } else if (!host.exists(*file) && host.is_file(*file + ".exe")) {
    *file += ".exe";
  } else if (!host.exists(*file)) {
    file = path.find_first_of("/\\") == std::string::npos ? find_program(host, path) : std::nullopt;
    if (!file) return Error{fmt::format("{} does not exist", path)};
  }
  return behind_wrapper(host, {*file, Discovery::option});
}

Result<std::optional<Interpreter>> active_interpreter(const Host& host) {
  for (const auto& [variable, discovery] : environment_variables) {
    const std::string folder = host.variable(variable).value_or("");
    const auto file = folder.empty() ? std::nullopt : interpreter_in(host, folder);
    // Once an environment is on PATH, its place there decides: another may have been put before it.
    const auto holds_it = [&](const std::string& entry) {
      return host.same_file(entry, path::parent(*file));
    };
    if (file && std::ranges::none_of(host.folders_in("PATH"), holds_it)) {
      return std::optional(Interpreter{host.absolute(*file), discovery});
    }
  }
  std::optional<Error> trouble;
  for (const char* name : {"python", "python3"}) {
    const auto file = find_program(host, name);
    if (!file || is_store_placeholder(host, *file)) continue;
    const auto found = behind_wrapper(host, {*file, Discovery::path_variable});
    const bool is_python2 =
        found && path::filename(host.real_path(found->path)).starts_with("python2");
    // Past a wrapper, only its own tool can say which Python is meant.
    if (found && !is_python2 && (!trouble || found->discovery == Discovery::pyenv))
      return std::optional(*found);
    if (!found && !trouble) trouble = found.error();
  }
  if (trouble) return *trouble;
  // Windows' installers leave Python off PATH by default.
  if (const auto installed = likeliest_windows_python(host)) {
    return std::optional(Interpreter{installed->interpreter, installed->discovery});
  }
  return std::optional<Interpreter>();
}

}  // namespace gpuvet
