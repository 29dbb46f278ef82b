#include "probes/packages/python_faults.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "probes/packages/frameworks.h"
#include "probes/packages/import_walk.h"
#include "probes/python/modules.h"
#include "probes/python/packages.h"
#include "probes/python/requirements.h"

namespace gpuvet {
namespace {

std::string foreign_library_of(const Site& site, const Package& package) {
  const text::Strings files = listed_libraries(site.host, package);
  const auto is_foreign = [&](const std::string& file) {
    return text::contains(path::filename(file), ".so") == (site.os() == Os::windows);
  };
  return !files.empty() && std::ranges::all_of(files, is_foreign)
             ? path::join(package.location, files.front())
             : "";
}

}  // namespace

bool is_surely_absent(const Site& site, const std::string& module) {
  const text::Strings parts = text::split(module, ".");
  std::string folder = parts.size() > 1 ? locate_any_module(site, parts[0]) : "";
  for (std::size_t i = 1; i < parts.size() && !folder.empty(); ++i) {
    const auto source = site.host.read(path::join(folder, "__init__.py"));
    if (!source ||
        std::ranges::any_of(text::words("sys.modules meta_path __path__"),
                            [&](const std::string& sign) { return text::contains(*source, sign); }))
      return false;
    const std::string below = module_in(site, folder, parts[i]);
    if (below.empty()) {
      const auto has_native = std::ranges::any_of(site.host.list(folder), is_library_name);
      return !has_native && !site.host.exists(path::join(folder, parts[i]));
    }
    folder = below;
  }
  return false;
}

std::optional<LackingImport> lacking_import(const Site& site, const std::string& module,
                                            const std::string& member, const std::string& file) {
  std::string known = module;
  std::string location = locate_any_module(site, known);
  while (location.empty() && text::contains(known, ".")) {
    known.erase(known.rfind('.'));
    location = locate_any_module(site, known);
  }
  const Package* provider = location.empty() ? nullptr : package_of_file(site, location);
  const Package* asker = package_of_file(site, file);
  if (provider == nullptr || provider == asker || (member.empty() && known == module))
    return std::nullopt;
  return LackingImport{module, member, file, asker != nullptr ? asker->name : "", provider->name};
}

void read_python_faults(const Site& site, std::vector<Framework>& packages) {
  text::Strings judged;
  for (const Framework& package : packages) judged.push_back(package.package);
  for (Framework& package : packages) {
    const Package* own = find_by(site.python->packages, &Package::name, package.package);
    if (package.location.empty() || own == nullptr) continue;
    package.foreign_library = foreign_library_of(site, *own);
    package.unmet = unmet_requirements(site, *own, judged);
    // A framework has hundreds of sources, which are read only where there is something to learn.
    if (package.unmet.empty() && kind_of(package.module).model_import != nullptr) continue;
    const ImportWalk walk(site, package.module, package.location);
    for (UnmetRequirement& unmet : package.unmet) {
      unmet.is_imported = std::ranges::any_of(
          unmet.modules, [&](const std::string& one) { return walk.imports(one); });
    }
    for (const auto& [module, file] : walk.foreign) {
      if (!is_surely_absent(site, module)) continue;
      if (auto lacking = lacking_import(site, module, "", file))
        package.lacking.push_back(*std::move(lacking));
    }
  }
}

}  // namespace gpuvet
