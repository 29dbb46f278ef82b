#include "probes/packages/bundled_packages.h"

#include <algorithm>

#include "catalog/package_traits.h"
#include "catalog/tables/nvidia_libraries.h"
#include "core/base/path.h"
#include "probes/packages/any_package.h"
#include "probes/packages/frameworks.h"
#include "probes/packages/gpu_signs.h"
#include "probes/packages/native_files.h"
#include "probes/packages/opened_libraries.h"

namespace gpuvet {
namespace {

// PyInstaller copies what import tables name, and so leaves out what is opened by name.
std::vector<LoadProblem> left_out(const Site& site, const Framework& package,
                                  const text::Strings& files) {
  constexpr std::uint64_t budget = std::uint64_t{128} << 20;
  const text::Strings& opened = traits_of(package.module).opens;
  if (opened.empty()) return {};
  const auto is_opened = [&](const std::string& name) { return has(opened, library_stem(name)); };
  const text::Strings modules = native_modules_below(site, package.location);
  const auto library =
      std::ranges::find_if(files, [&](const std::string& file) { return !has(modules, file); });
  const std::string folder = library != files.end() ? path::parent(*library) : package.location;
  std::vector<LoadProblem> problems;
  for (const NamedLibrary& named : libraries_named_in(site.host, files, is_opened, budget)) {
    const std::string& name = named.names.front();
    const auto is_it = [&](const std::string& file) {
      return text::lower(path::filename(file)) == text::lower(name);
    };
    if (std::ranges::none_of(files, is_it) &&
        !site.host.exists(path::join(site.python->prefix, name)))
      problems.push_back(
          {.library = name, .path = path::join(folder, name), .chain = {named.caller}});
  }
  return problems;
}

}  // namespace

void add_bundled_folders(ProcessModel& process, const std::string& package_folder) {
  text::Strings folders;
  for (const auto& file : files_in_package(process.site(), package_folder, ""))
    add_once(folders, path::parent(file));
  for (const auto& folder : folders) {
    process.load({LoadRequest::Kind::add_folder, folder});
    process.load({LoadRequest::Kind::add_to_path, folder});
  }
}

std::vector<Framework> inspect_bundle(const Site& site) {
  std::vector<Framework> packages;
  ProcessModel process(site);
  for (const auto& module : site.host.list(site.python->prefix)) {
    const FrameworkKind& kind = kind_of(module);
    Framework package{.name = kind.name.empty() ? module : std::string(kind.name),
                      .module = module,
                      .location = path::join(site.python->prefix, module),
                      .computes = false,
                      .found_by_files = true};
    if (module == "nvidia" || text::contains(module, ".")) continue;
    const text::Strings files = native_files_below(site.host, package.location);
    const GpuSigns signs = gpu_signs_in(site, files);
    if (files.empty() || (kind.module.empty() && !signs.cuda && !signs.torch)) continue;
    if (signs.cuda) package.build = Build::cuda;
    add_bundled_folders(process, package.location);
    package.on_import.problems = left_out(site, package, files);
    model_plug_ins(process, package);
    if (signs.cuda) model_named_libraries(process, package);
    packages.push_back(std::move(package));
  }
  return packages;
}

}  // namespace gpuvet
