#include "probes/python/bundle.h"

#include "catalog/tables/windows_dlls.h"
#include "core/base/path.h"

namespace gpuvet {
namespace {

// PyInstaller 6 keeps all but the program in _internal.
std::optional<std::string> contents_of_bundle(const Host& host, const std::string& folder) {
  for (const std::string& contents : {path::join(folder, "_internal"), folder}) {
    if (host.is_file(path::join(contents, "base_library.zip"))) return contents;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> bundle_program_in(const Host& host, const std::string& folder) {
  if (!contents_of_bundle(host, folder)) return std::nullopt;
  const std::string namesake = path::join(folder, path::filename(folder));
  for (const std::string& program : {namesake, namesake + ".exe"}) {
    if (host.is_file(program)) return program;
  }
  for (const auto& name : host.list(folder)) {
    const bool is_program = text::lower(name).ends_with(".exe") || !text::contains(name, ".");
    if (is_program && host.is_file(path::join(folder, name))) return path::join(folder, name);
  }
  return std::nullopt;
}

std::optional<PythonEnvironment> read_bundle(const Host& host, const Interpreter& program) {
  const auto contents = contents_of_bundle(host, path::parent(program.path));
  if (!contents) return std::nullopt;
  PythonEnvironment python{.kind = EnvironmentKind::bundle,
                           .interpreter = program.path,
                           .base_interpreter = program.path,
                           .discovery = program.discovery,
                           .prefix = *contents,
                           .base_prefix = *contents,
                           .search_path = {{*contents, FolderSource::site_packages}}};
  for (const auto& name : host.list(*contents)) {
    if (const auto version = python_of_dll(name)) {
      python.os = Os::windows;
      python.version = *version;
      python.dll_folders = {*contents};
      return python;
    }
    if (name.starts_with("libpython3.")) {
      python.version = Version::parse(name.substr(name.find('3'))).value_or(Version{3});
      // Its symbols are what an extension module finds in the process.
      python.base_interpreter = path::join(*contents, name);
      return python;
    }
  }
  return std::nullopt;
}

}  // namespace gpuvet
