#include "probes/python/modules.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "probes/python/packages.h"
#include "probes/python/search_path.h"

namespace gpuvet {
namespace {

// A zip file ends with the list of its names, which are not compressed.
bool is_in_archive(const Host& host, const std::string& archive, const std::string& module) {
  constexpr std::size_t longest_list = std::size_t{4} << 20;
  const auto file = host.map(archive);
  if (!file || !file->bytes.starts_with("PK")) return false;
  const auto list =
      file->bytes.substr(file->bytes.size() - std::min(file->bytes.size(), longest_list));
  const std::string stem = text::replace_all(module, ".", "/");
  constexpr std::size_t entry_header_size = 46;
  for (auto at = list.find("PK\1\2"); at < list.size() - std::min(list.size(), entry_header_size);
       at = list.find("PK\1\2", at + 1)) {
    const auto name = list.substr(at + entry_header_size);
    if (name.starts_with(stem + ".py") || name.starts_with(stem + "/__init__.py")) return true;
  }
  return false;
}

// Its last call names the top-level modules that it supplies, as a set.
std::string meson_hook_for(const Site& site, const std::string& module) {
  for (const SearchFolder& folder : site.python->search_path) {
    if (!folder.is_site()) continue;
    for (const auto& hook : site.host.matching(folder.path, "_", "_editable_loader.py")) {
      const std::string source = site.host.read_or_empty(hook);
      const auto open = source.find('{', source.rfind("install("));
      if (open != std::string::npos &&
          has(text::split(source.substr(open, source.find('}', open) - open), "'\""), module))
        return hook;
    }
  }
  return "";
}

std::string supplied_by_hook(const Site& site, const std::string& module) {
  const std::string top = top_module(module);
  const std::string target = editable_target(*site.python, top);
  if (target.empty()) return meson_hook_for(site, top);
  const std::string place = target + text::replace_all(module.substr(top.size()), ".", "/");
  std::string found = module_in(site, path::parent(place), path::filename(place));
  return found.empty() && site.host.is_folder(place) ? path::normalize(place) : found;
}

// The parts of a file's path below the nearest folder of the search path.
text::Strings parts_below_search_path(const Site& site, const std::string& file) {
  std::size_t longest = 0;
  for (const SearchFolder& folder : site.python->search_path) {
    if (folder.path.size() > longest && folder.path.size() < file.size() &&
        path::is_within(file, folder.path))
      longest = folder.path.size();
  }
  return longest == 0 ? text::Strings{} : text::split(file.substr(longest + 1), "/\\");
}

// The outermost package that holds the file, past any namespace; or the file's own module.
std::string module_holding(const text::Strings& parts, const std::map<std::string, int>& packages) {
  std::string dotted;
  for (std::size_t i = 0; i + 1 < parts.size(); ++i) {
    dotted += (i > 0 ? "." : "") + parts[i];
    if (packages.contains(dotted)) return dotted;
  }
  return parts.size() == 1 && !parts[0].starts_with("__") ? top_module(parts[0]) : "";
}

bool is_named_alike(const std::string& module, const Package& package) {
  return text::contains(canonical_name(package.name),
                        canonical_name(text::split(module, ".").back()));
}

}  // namespace

std::string top_module(const std::string& module) { return module.substr(0, module.find('.')); }

// In Python's order: a package, an extension module, a source file. One that is for another Python,
// or was installed and is gone, still counts as the module that is meant.
std::string module_in(const Site& site, const std::string& folder, const std::string& name) {
  std::string base = path::join(folder, name);
  if (site.host.is_file(path::join(base, "__init__.py"))) return base;
  const auto names = extension_file_names(*site.python, name);
  for (const auto& file_name : names) {
    if (site.host.exists(path::join(folder, file_name))) return path::join(folder, file_name);
  }
  if (site.host.is_file(base + ".py")) return base + ".py";
  for (const auto& file_name : names) {
    for (const OwnedFile& file : site.ownership.named(file_name)) {
      if (file.path == path::join(folder, file_name)) return file.path;
    }
  }
  const auto foreign = site.host.matching(folder, name + ".cp");
  return foreign.empty() || !is_library_name(foreign.front()) ? "" : foreign.front();
}

std::string locate_any_module(const Site& site, const std::string& module) {
  const auto dot = module.rfind('.');
  const std::string parents = dot == std::string::npos ? "" : module.substr(0, dot);
  const std::string name = module.substr(dot + 1);
  std::string namespace_folder;
  for (const SearchFolder& entry : site.python->search_path) {
    if (is_in_archive(site.host, entry.path, module)) return entry.path;
    const std::string folder =
        parents.empty() ? entry.path : path::join(entry.path, text::replace_all(parents, ".", "/"));
    if (auto found = module_in(site, folder, name); !found.empty()) return found;
    if (namespace_folder.empty() && site.host.is_folder(path::join(folder, name))) {
      namespace_folder = path::join(folder, name);
    }
  }
  return namespace_folder.empty() ? supplied_by_hook(site, module) : namespace_folder;
}

bool is_built_in(const std::string& module) {
  return module == "os.path" ||
         has(text::words("__main__ _thread array atexit audioop binascii builtins cmath errno "
                         "faulthandler fcntl gc grp itertools marshal math mmap msvcrt nt posix "
                         "pwd pyexpat select sys syslog time unicodedata winreg zlib"),
             module);
}

text::Strings modules_of(const Site& site, const Package& package) {
  std::vector<text::Strings> files;
  std::map<std::string, int> packages;
  for (const auto& listed : listed_modules(site.host, package)) {
    auto parts =
        parts_below_search_path(site, path::normalize(path::join(package.location, listed)));
    if (parts.size() > 1 && parts.back() == "__init__.py")
      packages[text::join({parts.begin(), parts.end() - 1}, ".")];
    files.push_back(std::move(parts));
  }
  std::map<std::string, int> sizes;
  for (const auto& parts : files) ++sizes[module_holding(parts, packages)];
  sizes.erase("");
  // An editable install lists only its hook.
  for (const auto& name :
       text::words(site.host.read_or_empty(path::join(package.metadata, "top_level.txt")))) {
    if (sizes.empty() || sizes.begin()->second == 0) sizes[name] = 0;
  }
  text::Strings modules;
  for (const auto& [module, size] : sizes) modules.push_back(module);
  std::ranges::stable_sort(modules, std::greater{}, [&](const std::string& module) {
    return std::tuple(canonical_name(module) == canonical_name(package.name),
                      !module.starts_with('_'), is_named_alike(module, package), sizes[module]);
  });
  return modules;
}

std::string module_of_distribution(const Site& site, const std::string& distribution) {
  for (const Package& package : site.python->packages) {
    if (canonical_name(package.name) != canonical_name(distribution)) continue;
    text::Strings candidates = modules_of(site, package);
    candidates.insert(candidates.begin(),
                      text::replace_all(canonical_name(distribution), "-", "_"));
    for (const auto& name : candidates) {
      if (!locate_any_module(site, name).empty()) return name;
    }
  }
  return "";
}

const Package* package_of_file(const Site& site, const std::string& file) {
  const text::Strings parts = parts_below_search_path(site, file);
  if (parts.empty()) return nullptr;
  const Package* lister = nullptr;
  for (const Package& package : site.python->packages) {
    if (!path::is_within(file, package.location)) continue;
    if (canonical_name(package.name) == canonical_name(top_module(parts[0]))) return &package;
  }
  for (const Package& package : site.python->packages) {
    if (lister != nullptr || file.size() <= package.location.size() ||
        !path::is_within(file, package.location))
      continue;
    const std::string relative =
        text::replace_all(file.substr(package.location.size() + 1), "\\", "/");
    const text::Strings listed = listed_modules(site.host, package);
    if (has(listed, relative) || has(listed, relative + "/__init__.py")) lister = &package;
  }
  return lister;
}

}  // namespace gpuvet
