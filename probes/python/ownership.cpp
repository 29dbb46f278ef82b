#include "probes/python/ownership.h"

#include "core/base/path.h"
#include "probes/python/packages.h"

namespace gpuvet {

Ownership::Ownership(const Host& host, const PythonEnvironment* python)
    : host_(host), ignores_case_(python != nullptr && python->os == Os::windows) {
  if (python == nullptr) return;
  for (const Package& package : python->packages) {
    for (const auto& listed : listed_libraries(host, package)) {
      std::string file = path::normalize(path::join(package.location, listed));
      const std::string name = key(path::filename(file));
      by_name_.emplace(name, OwnedFile{std::move(file), &package});
    }
  }
}

std::string Ownership::key(const std::string& file_name) const {
  return ignores_case_ ? text::lower(file_name) : file_name;
}

std::vector<OwnedFile> Ownership::named(const std::string& file_name) const {
  std::vector<OwnedFile> files;
  for (auto [at, end] = by_name_.equal_range(key(file_name)); at != end; ++at) {
    files.push_back(at->second);
  }
  return files;
}

std::optional<OwnedFile> Ownership::listed_at(const std::string& file) const {
  for (const OwnedFile& owned : named(path::filename(file))) {
    if (key(owned.path) == key(path::normalize(file)) ||
        host_.same_file(path::parent(owned.path), path::parent(file))) {
      return owned;
    }
  }
  return std::nullopt;
}

const Package* Ownership::owner_of(const std::string& path) const {
  // The real file first: one package may link to what another installs.
  for (const auto& name : {host_.real_path(path), path}) {
    const Package* through_link = nullptr;
    for (const OwnedFile& file : named(path::filename(name))) {
      if (file.path == name || host_.same_file(path::parent(file.path), path::parent(name))) {
        return file.package;
      }
      if (host_.same_file(file.path, name)) through_link = file.package;
    }
    if (through_link != nullptr) return through_link;
  }
  return nullptr;
}

}  // namespace gpuvet
