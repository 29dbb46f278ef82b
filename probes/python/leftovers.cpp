#include "probes/python/leftovers.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "probes/python/packages.h"

namespace gpuvet {
namespace {

// The framework's own version file tells which of several records describes the files.
const Package* current_release(const Site& site, const Framework& framework) {
  const auto version = Version::parse(framework.version);
  const Package* current = nullptr;
  for (const Package& package : site.python->packages) {
    if (package.name != framework.package || !path::is_within(framework.location, package.location))
      continue;
    if (current == nullptr || package.version == framework.version ||
        (Version::parse(package.version) == version && current->version != framework.version)) {
      current = &package;
    }
  }
  return current;
}

std::vector<Package> records_beside(const Site& site, const Package& current) {
  std::vector<Package> records;
  for (const Package& package : site.python->packages) {
    if (package.name == current.name && package.location == current.location)
      records.push_back(package);
  }
  return records;
}

std::vector<Package> other_releases(const Site& site, const Framework& framework,
                                    const Package& current) {
  if (Version::parse(current.version) != Version::parse(framework.version)) return {};
  std::vector<Package> others = records_beside(site, current);
  std::erase_if(others, [&](const Package& package) {
    return package.version == current.version || package.installer == "conda";
  });
  return others;
}

// The version file of Paddle 2.6.0.post120 says 2.6.0, as those of 2.6.0 and 2.6.0.post112 do.
bool may_own_the_files(const Package& other, const Framework& framework, const Package& current) {
  return current.version == framework.version
             ? other.version.starts_with(framework.version + ".post")
             : Version::parse(other.version) == Version::parse(framework.version);
}

// Users add libraries to a package on purpose. So a stranger counts only where it does not load,
// and nothing but its name or its place made the import take it.
text::Strings stale_libraries(const Site& site, const Framework& framework,
                              const Package& current) {
  text::Strings stale;
  if (framework.on_import.problems.empty()) return stale;
  text::Strings listed = listed_libraries(site.host, current);
  for (auto& file : listed) file = path::join(current.location, file);
  const auto module_of = [](const std::string& file) {
    return path::join(path::parent(file), text::split(path::filename(file), ".").front());
  };
  for (const LoadProblem& problem : framework.on_import.problems) {
    const std::string& first = problem.chain.empty() ? problem.path : problem.chain.front();
    const auto is_it = [&](const std::string& file) { return site.host.same_file(file, first); };
    const auto replaces_it = [&](const std::string& file) {
      return site.host.is_file(file) && path::normalize(module_of(file)) == module_of(first);
    };
    if (listed.empty() || !path::is_within(first, framework.location) ||
        !site.host.is_file(first) || std::ranges::any_of(listed, is_it)) {
      continue;
    }
    const bool is_preloaded = site.os() == Os::windows && !has(framework.native_modules, first);
    if (is_preloaded || std::ranges::any_of(listed, replaces_it)) add_once(stale, first);
  }
  return stale;
}

// pip moves a package aside by overwriting the start of its name, and cannot delete one in use.
bool is_set_aside_name(std::string_view name, std::string_view original) {
  const auto kept = name.find_first_not_of("-~.=%0123456789");
  return name.size() == original.size() && kept != std::string_view::npos &&
         original.ends_with(name.substr(kept));
}

text::Strings folders_set_aside(const Host& host, const Framework& framework) {
  const std::string package = text::replace_all(framework.package, "-", "_");
  text::Strings folders = host.matching(path::parent(framework.location), "~");
  std::erase_if(folders, [&](const std::string& folder) {
    const std::string name = path::filename(folder);
    if (!name.ends_with(".dist-info")) return !is_set_aside_name(name, framework.module);
    return !is_set_aside_name(text::lower(name.substr(0, name.rfind('-', name.rfind('.')))),
                              package);
  });
  return folders;
}

}  // namespace

std::optional<Leftovers> leftovers_of(const Site& site, const Framework& framework) {
  if (!framework.computes || framework.location.empty()) return std::nullopt;
  Leftovers left{.module = framework.module, .folders = folders_set_aside(site.host, framework)};
  if (const Package* current = current_release(site, framework)) {
    left.releases = other_releases(site, framework, *current);
    const auto is_rival = [&](const Package& other) {
      return may_own_the_files(other, framework, *current);
    };
    if (std::ranges::any_of(left.releases, is_rival)) {
      left.releases = records_beside(site, *current);
    } else {
      left.libraries = stale_libraries(site, framework, *current);
    }
  }
  if (left.releases.empty() && left.libraries.empty() && left.folders.empty()) return std::nullopt;
  return left;
}

}  // namespace gpuvet
