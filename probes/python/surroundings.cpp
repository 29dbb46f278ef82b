#include "probes/python/surroundings.h"

#include <algorithm>

#include "catalog/tables/nvidia_libraries.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "probes/packages/frameworks.h"
#include "probes/packages/import_order.h"
#include "probes/packages/native_files.h"
#include "probes/python/applications.h"
#include "probes/python/environment.h"
#include "probes/python/installations.h"
#include "probes/python/leftovers.h"
#include "probes/python/modules.h"
#include "probes/python/overwrites.h"
#include "probes/python/packages.h"
#include "probes/python/search_path.h"

namespace gpuvet {
namespace {

// Only a winner from outside the environment surprises; a copy that loses to it does not.
std::optional<Shadowing> shadowing_of(const Site& site, const Framework& framework) {
  const auto copies = locate_module(site.host, *site.python, framework.module);
  if (copies.size() < 2) return std::nullopt;
  const std::string folder = path::parent(copies.front());
  const auto* entry = find_by(site.python->search_path, &SearchFolder::path, folder);
  if (entry == nullptr || entry->source == FolderSource::site_packages) return std::nullopt;
  PythonEnvironment without = *site.python;
  std::erase_if(without.search_path, [&](const SearchFolder& one) { return one.path == folder; });
  std::erase_if(without.packages, [&](const Package& one) { return one.location == folder; });
  auto hidden = inspect_frameworks(Site(site.host, site.machine, &without), {framework.module});
  if (hidden.empty()) return std::nullopt;
  hidden.back().on_import.libraries.clear();
  hidden.back().on_gpu_use.libraries.clear();
  return Shadowing{framework.module, *entry, hidden.back()};
}

// A script's own folder comes first on its search path. Without one, a file here may be no script's
// neighbour, while a package's folder is a source tree.
void add_namesakes(const Site& site, const std::vector<Framework>& frameworks,
                   const std::string& script, Surroundings& surroundings) {
  const std::string folder = script.empty() ? site.host.working_folder() : path::parent(script);
  const PythonEnvironment here{.search_path = {{folder}}};
  for (const Framework& framework : frameworks) {
    for (const auto& copy : locate_module(site.host, here, framework.module)) {
      if (framework.location.empty() || site.host.same_file(copy, framework.location)) continue;
      surroundings.in_working_folder.push_back(copy);
      if ((!script.empty() || site.host.is_folder(copy)) && !framework.native_modules.empty() &&
          native_files_below(site.host, copy).empty())
        surroundings.without_native_part.push_back(copy);
    }
  }
}

// Python takes such a folder for an empty namespace, so its import works.
bool has_no_module(const Host& host, const std::string& folder, int depth = 0) {
  constexpr int deepest = 4;
  return std::ranges::all_of(host.list(folder), [&](const std::string& name) {
    if (name.ends_with(".py") || name.ends_with(".pyc") || is_library_name(name)) return false;
    return name == "__pycache__" || depth == deepest ||
           has_no_module(host, path::join(folder, name), depth + 1);
  });
}

std::vector<HollowFolder> hollow_folders(const Site& site,
                                         const std::vector<Framework>& frameworks) {
  const Host& host = site.host;
  const auto is_forbidden = [&](const std::string& folder) {
    return host.stat(path::join(folder, "__init__.py")).kind == FileKind::forbidden;
  };
  text::Strings modules;
  for (const Framework& framework : frameworks) modules.push_back(framework.module);
  for (const FrameworkKind& kind : framework_kinds()) add_once(modules, std::string(kind.module));
  std::vector<HollowFolder> hollow;
  for (const SearchFolder& folder : site.python->search_path) {
    if (folder.is_site() && is_forbidden(folder.path)) hollow.push_back({"", folder.path, true});
  }
  for (const auto& module : hollow.empty() ? modules : text::Strings{}) {
    const std::string folder = locate_any_module(site, module);
    if (host.is_folder(folder) && has_no_module(host, folder))
      hollow.push_back({module, folder, is_forbidden(folder)});
  }
  return hollow;
}

OtherPython describe_other(const Site& site, OtherPython other) {
  other.exists = site.host.is_file(other.interpreter);
  other.is_checked_one = same_environment(site.host, other.interpreter, site.python->interpreter);
  if (other.is_checked_one) return other;
  const auto python = read_layout(site.host, {other.interpreter});
  if (python) other.modules = frameworks_in(site.host, *python);
  return other;
}

std::vector<OtherPython> other_pythons(const Site& site, bool has_framework) {
  using enum OtherPython::Role;
  std::vector<OtherPython> others;
  // With --python, the terminal's pip has no reason to be this one's.
  const auto script =
      site.python->discovery == Discovery::option ? std::nullopt : find_program(site.host, "pip");
  if (const auto target = script ? interpreter_of_script(site.host, *script) : std::nullopt) {
    others.push_back({pip, *script, *target});
  }
  for (const JupyterKernel& one : jupyter_kernels(site.host, {site.python->prefix})) {
    others.push_back({kernel, one.name, one.interpreter});
  }
  const bool is_chosen = site.python->discovery == Discovery::option;
  for (const Interpreter& one :
       is_chosen || !has_framework ? std::vector<Interpreter>{} : application_pythons(site.host)) {
    others.push_back({.role = application, .interpreter = one.path, .discovery = one.discovery});
  }
  if (!has_framework && site.python->discovery != Discovery::option) {
    for (const Interpreter& one : all_interpreters(site.host, site.machine)) {
      others.push_back({.role = installed, .interpreter = one.path, .discovery = one.discovery});
    }
  }
  for (OtherPython& other : others) other = describe_other(site, other);
  std::erase_if(others, [](const OtherPython& one) {
    return (one.role == installed || one.role == application) && one.modules.empty();
  });
  return others;
}

// The file that a framework imports says most.
void name_winner(const Site& site, const std::vector<Framework>& frameworks, Twins& twins) {
  for (const Framework& framework : frameworks) {
    if (find_by(twins.packages, &Package::name, framework.package) != nullptr &&
        !framework.native_modules.empty() &&
        last_writer_of(site, framework.native_modules.front()) != nullptr)
      twins.file = framework.native_modules.front();
  }
  if (const Package* last = last_writer_of(site, twins.file)) twins.on_disk = last->name;
}

// conda's packages overlap by design, and conda keeps count; pip does not.
std::vector<Twins> twins_among(const Site& site, const std::vector<Framework>& frameworks) {
  text::Strings in_use;
  for (const Framework& framework : frameworks) {
    in_use.push_back(framework.package);
    for (const LoadPrediction* prediction : {&framework.on_import, &framework.on_gpu_use}) {
      for (const Library& library : prediction->libraries) add_once(in_use, library.package);
    }
  }
  std::vector<Twins> all;
  const auto& files = site.ownership.files();
  for (auto one = files.begin(); one != files.end(); ++one) {
    for (auto other = std::next(one); other != files.end() && other->first == one->first; ++other) {
      const Package& first = *one->second.package;
      const Package& second = *other->second.package;
      const auto is_known = [&](const Twins& twins) {
        return twins.packages[0].metadata == first.metadata &&
               twins.packages[1].metadata == second.metadata;
      };
      const bool differ = first.name != second.name || first.version != second.version;
      if (differ && one->second.path == other->second.path && first.installer != "conda" &&
          (has(in_use, first.name) || has(in_use, second.name)) &&
          std::ranges::none_of(all, is_known)) {
        all.push_back({{first, second}, one->second.path});
      }
    }
  }
  for (Twins& twins : all) name_winner(site, frameworks, twins);
  return all;
}

std::optional<DeletedLibrary> lost_file_of(const Site& site, const std::string& module) {
  for (const auto& [name, file] : site.ownership.files()) {
    const std::string& location = file.package->location;
    if (file.path.size() > location.size() &&
        file.path.compare(location.size() + 1, module.size(), module) == 0 &&
        path::is_within(file.path, path::join(location, module))) {
      return DeletedLibrary{path::join(location, module + "/__init__.py"), file.package->name};
    }
  }
  return std::nullopt;
}

std::vector<MissingModule> missing_modules(const Site& site,
                                           const std::vector<Framework>& frameworks) {
  std::vector<MissingModule> missing;
  for (const FrameworkKind& kind : framework_kinds()) {
    const std::string module(kind.module);
    const Framework* known = find_by(frameworks, &Framework::module, module);
    if ((known != nullptr && !known->location.empty()) ||
        !locate_module(site.host, *site.python, module).empty())
      continue;
    if (const auto lost = lost_file_of(site, module)) {
      missing.push_back({module, *lost});
    } else if (const Package* package =
                   find_by(site.python->packages, &Package::name, kind.package);
               package != nullptr && kind.computes) {
      missing.push_back({module, {.package = package->name}});
    }
  }
  return missing;
}

std::vector<Library> openmp_runtimes(const Site& site) {
  std::vector<Library> runtimes;
  for (const auto& [name, file] : site.ownership.files()) {
    if (!name.starts_with("libiomp5") && !name.starts_with("libomp")) continue;
    const std::string stem = library_stem(name);
    const auto is_known = [&, &path = file.path](const Library& one) {
      return site.host.same_file(*one.path, path);
    };
    if (has(text::Strings{"iomp5", "iomp5md", "omp", "omp140"}, stem.substr(0, stem.find('-'))) &&
        site.host.is_file(file.path) && std::ranges::none_of(runtimes, is_known)) {
      runtimes.push_back({.name = name,
                          .path = file.path,
                          .search = {SearchStep::own_package},
                          .package = file.package->name});
    }
  }
  return runtimes;
}

}  // namespace

text::Strings frameworks_in(const Host& host, const PythonEnvironment& python) {
  text::Strings modules;
  for (const FrameworkKind& kind : framework_kinds()) {
    const std::string module(kind.module);
    if (kind.computes && !locate_module(host, python, module).empty()) modules.push_back(module);
  }
  return modules;
}

Surroundings survey_surroundings(const Site& site, const std::vector<Framework>& frameworks,
                                 const Question& question) {
  const bool has_framework =
      std::ranges::any_of(frameworks, [](const Framework& one) { return !one.location.empty(); });
  Surroundings surroundings{
      .hollow = hollow_folders(site, frameworks),
      .other_pythons = other_pythons(site, has_framework),
      .twins = twins_among(site, frameworks),
      .gutted = missing_modules(site, frameworks),
      .order_effects = import_order_effects(site, frameworks, !question.imports.empty()),
      .openmp_runtimes = openmp_runtimes(site)};
  // What cannot be read is not gone.
  std::erase_if(surroundings.gutted, [&](const MissingModule& missing) {
    return std::ranges::any_of(surroundings.hollow, [&](const HollowFolder& folder) {
      return folder.is_forbidden && folder.module == missing.module;
    });
  });
  add_namesakes(site, frameworks, question.script, surroundings);
  for (const Framework& framework : frameworks) {
    if (auto shadowing = shadowing_of(site, framework))
      surroundings.shadowings.push_back(std::move(*shadowing));
    if (auto left = leftovers_of(site, framework)) {
      // Two releases of one package are no twins: pip cannot be told which to remove.
      std::erase_if(surroundings.twins, [&](const Twins& twins) {
        return !left->releases.empty() && twins.packages[0].name == framework.package &&
               twins.packages[1].name == framework.package;
      });
      surroundings.leftovers.push_back(std::move(*left));
    }
  }
  return surroundings;
}

}  // namespace gpuvet
