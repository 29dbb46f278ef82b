#include "probes/packages/native_files.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "probes/python/packages.h"
#include "probes/python/search_path.h"

namespace gpuvet {
namespace {

// These bound the work for a huge package, and end a walk through a loop of links.
constexpr std::size_t max_folders = 2000;
constexpr std::size_t max_native_modules = 300;

}  // namespace

std::string stem_of(const std::string& file) {
  const std::string name = path::filename(file);
  return name.substr(0, name.find('.'));
}

text::Strings native_files_below(const Host& host, const std::string& location) {
  if (is_library_name(location)) return {location};
  text::Strings files;
  text::Strings folders{location};
  for (std::size_t next = 0; next < std::min(folders.size(), max_folders); ++next) {
    for (const auto& name : host.list(folders[next])) {
      const std::string entry = path::join(folders[next], name);
      if (is_library_name(name)) {
        files.push_back(entry);
      } else if (!text::contains(name, ".") && name != "__pycache__" && name != "include") {
        folders.push_back(entry);
      }
    }
  }
  return files;
}

text::Strings native_modules_below(const Site& site, const std::string& location) {
  if (is_library_name(location)) return {location};
  text::Strings modules = native_files_below(site.host, location);
  std::erase_if(modules, [&](const std::string& file) {
    const std::string name = path::filename(file);
    return (name.starts_with("lib") && name == stem_of(name) + ".so") ||
           !has(extension_file_names(*site.python, stem_of(name)), name);
  });
  modules.resize(std::min(modules.size(), max_native_modules));
  return modules;
}

text::Strings carried_dll_folders(const Site& site, const std::string& top_folder,
                                  const std::string& module_file) {
  text::Strings folders{top_folder + ".libs", path::join(top_folder, ".libs")};
  // delvewheel names its folder after the distribution: pyzmq.libs serves zmq.
  if (const Package* owner = site.ownership.owner_of(module_file)) {
    for (const auto& folder : site.host.matching(path::parent(top_folder), "", ".libs")) {
      if (canonical_name(path::filename(folder)) == canonical_name(owner->name + ".libs")) {
        add_once(folders, folder);
      }
    }
  }
  return folders;
}

text::Strings files_in_package(const Site& site, const std::string& top_folder,
                               const std::string& module_file) {
  text::Strings files = native_files_below(site.host, top_folder);
  for (const auto& folder : carried_dll_folders(site, top_folder, module_file)) {
    append(files, site.host.matching(folder, ""));
  }
  return files;
}

text::Strings installed_files_named(const Site& site, const std::string& name) {
  const bool may_be_module =
      name == stem_of(name) || name == stem_of(name) + ".pyd" || name == stem_of(name) + ".so";
  text::Strings names =
      may_be_module ? extension_file_names(*site.python, stem_of(name)) : text::Strings{};
  add_once(names, name);
  text::Strings files;
  for (const auto& one : names) {
    for (const OwnedFile& file : site.ownership.named(one)) {
      if (site.host.is_file(file.path)) add_once(files, file.path);
    }
  }
  // A package that was copied in has no RECORD.
  for (const SearchFolder& folder :
       files.empty() ? site.python->search_path : std::vector<SearchFolder>{}) {
    for (const auto& file :
         folder.is_site() ? native_files_below(site.host, folder.path) : text::Strings{}) {
      if (has(names, path::filename(file))) add_once(files, file);
    }
  }
  return files;
}

}  // namespace gpuvet
