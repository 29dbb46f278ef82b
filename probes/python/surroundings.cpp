#include "probes/python/surroundings.h"

#include <algorithm>

#include "catalog/tables/nvidia_libraries.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "probes/packages/frameworks.h"
#include "probes/packages/import_order.h"
#include "probes/python/environment.h"
#include "probes/python/installations.h"
#include "probes/python/leftovers.h"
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

text::Strings namesakes_in_working_folder(const Site& site,
                                          const std::vector<Framework>& frameworks) {
  PythonEnvironment here{.search_path = {{site.host.working_folder()}}};
  text::Strings found;
  for (const Framework& framework : frameworks) {
    for (const auto& copy : locate_module(site.host, here, framework.module)) {
      if (!framework.location.empty() && !site.host.same_file(copy, framework.location))
        found.push_back(copy);
    }
  }
  return found;
}

OtherPython describe_other(const Site& site, OtherPython other) {
  other.exists = site.host.is_file(other.interpreter);
  other.is_checked_one = same_environment(site.host, other.interpreter, site.python->interpreter);
  if (other.is_checked_one) return other;
  const auto python = read_layout(site.host, {other.interpreter});
  for (const FrameworkKind& kind : framework_kinds()) {
    const std::string module(kind.module);
    if (python && kind.computes && !locate_module(site.host, *python, module).empty())
      other.modules.push_back(module);
  }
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
  if (!has_framework && site.python->discovery != Discovery::option) {
    for (const Interpreter& one : all_interpreters(site.host, site.machine)) {
      others.push_back({.role = installed, .interpreter = one.path, .discovery = one.discovery});
    }
  }
  for (OtherPython& other : others) other = describe_other(site, other);
  std::erase_if(
      others, [](const OtherPython& one) { return one.role == installed && one.modules.empty(); });
  return others;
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

Surroundings survey_surroundings(const Site& site, const std::vector<Framework>& frameworks,
                                 bool in_one_process) {
  const bool has_framework =
      std::ranges::any_of(frameworks, [](const Framework& one) { return !one.location.empty(); });
  Surroundings surroundings{.in_working_folder = namesakes_in_working_folder(site, frameworks),
                            .other_pythons = other_pythons(site, has_framework),
                            .twins = twins_among(site, frameworks),
                            .gutted = missing_modules(site, frameworks),
                            .order_effects = import_order_effects(site, frameworks, in_one_process),
                            .openmp_runtimes = openmp_runtimes(site)};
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
