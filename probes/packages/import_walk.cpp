#include "probes/packages/import_walk.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "probes/python/modules.h"
#include "probes/python/packages.h"
#include "probes/python/search_path.h"

namespace gpuvet {
namespace {

constexpr std::size_t max_sources = 400;

// Each module on the way to a dotted name. A namespace package has no file, and is left out.
text::Strings modules_along(const Site& site, std::string folder, const std::string& dotted) {
  text::Strings found;
  for (const auto& part : text::split(dotted, ".")) {
    if (auto module = module_in(site, folder, part); !module.empty()) found.push_back(module);
    folder = path::join(folder, part);
  }
  return found;
}

}  // namespace

ImportWalk::ImportWalk(const Site& site, const std::string& module, const std::string& location) {
  std::string root = location;
  for (std::size_t i = 0; i < text::split(module, ".").size(); ++i) root = path::parent(root);
  top_folder = path::join(root, top_module(module));
  follow(site, modules_along(site, root, module));
}

bool ImportWalk::imports(const std::string& top_level_module) const {
  return std::ranges::any_of(
      foreign, [&](const Foreign& one) { return top_module(one.module) == top_level_module; });
}

void ImportWalk::follow(const Site& site, const text::Strings& modules) {
  for (const auto& module : modules) {
    if (has(seen_, module) || seen_.size() >= max_sources) continue;
    seen_.push_back(module);
    if (is_library_name(module)) {
      native_modules.push_back(module);
    } else {
      read(site, module.ends_with(".py") ? module : path::join(module, "__init__.py"));
    }
  }
}

void ImportWalk::read(const Site& site, const std::string& file) {
  const std::string source = site.host.read_or_empty(file);
  for (const char* call :
       {"CDLL(", "LoadLibrary", "load_library(", "add_dll_directory(", "setdlopenflags("}) {
    if (text::contains(source, call)) add_once(steering_files, file);
  }
  for (const ImportStatement& statement : import_statements(source)) {
    const std::string top = top_module(statement.module);
    if (statement.place == ImportStatement::Place::tried) tried.insert(top);
    if (statement.place != ImportStatement::Place::top) continue;
    if (!top.empty() && top != path::filename(top_folder) &&
        find_by(foreign, &Foreign::module, statement.module) == nullptr)
      foreign.push_back({statement.module, file});
    for (const auto& name : statement.dotted_names()) follow(site, resolve(site, file, name));
  }
}

text::Strings ImportWalk::resolve(const Site& site, std::string folder,
                                  const std::string& name) const {
  const std::string root = path::parent(top_folder);
  const auto dots = std::min(name.find_first_not_of('.'), name.size());
  for (std::size_t i = 0; i < dots; ++i) folder = path::parent(folder);
  if (dots > 0)
    return dots < name.size() ? modules_along(site, folder, name.substr(dots)) : text::Strings{};
  if (top_module(name) == path::filename(top_folder)) return modules_along(site, root, name);
  // Many packages keep their native module beside their folder.
  for (const auto& file_name : extension_file_names(*site.python, name)) {
    if (site.host.exists(path::join(root, file_name))) return {path::join(root, file_name)};
  }
  return {};
}

}  // namespace gpuvet
