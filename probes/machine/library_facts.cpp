#include "probes/machine/library_facts.h"

#include <map>

#include "catalog/tables/nvidia_libraries.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "probes/machine/toolkits.h"
#include "probes/machine/windows_libraries.h"
#include "probes/machine/windows_variables.h"
#include "probes/python/packages.h"

namespace gpuvet {
namespace {

std::optional<Version> version_in_headers(const Host& host, const std::string& file,
                                          const std::string& product) {
  const std::map<std::string, text::Strings> headers{
      {"CUDA runtime", {"cuda_runtime_api.h", "CUDART_VERSION"}},
      {"cuBLAS", {"cublas_api.h", "CUBLAS_VER_MAJOR", "CUBLAS_VER_MINOR", "CUBLAS_VER_PATCH"}},
      {"cuDNN", {"cudnn_version.h", "CUDNN_MAJOR", "CUDNN_MINOR", "CUDNN_PATCHLEVEL"}}};
  const auto names = headers.find(product);
  if (names == headers.end()) return std::nullopt;
  const std::string header = host.read_or_empty(
      path::join(path::parent(path::parent(file)), "include/" + names->second.front()));
  std::vector<int> parts;
  for (std::size_t i = 1; i < names->second.size(); ++i) {
    const auto number = defined_number(header, names->second[i]);
    if (!number) return std::nullopt;
    parts.push_back(*number);
  }
  return parts.size() == 1 ? Version::from_cuda(parts[0]) : Version{parts[0], parts[1], parts[2]};
}

// The real file's name is best. Where that gives only the major version, the package or the
// headers beside it may say more, if they agree with it.
std::optional<Version> nvidia_version(const Host& host, const std::string& file,
                                      const NvidiaProduct& product, const Package* owner) {
  const std::string real = host.real_path(file);
  auto named = version_in_file_name(path::filename(real));
  if (named && text::split(named->str(), ".").size() > 2) return named;
  const auto agrees = [&](const std::optional<Version>& version) {
    return version && (!named || version->major() == named->major());
  };
  if (owner != nullptr &&
      (owner->name.starts_with(product.wheel) || owner->name.ends_with(product.conda_package))) {
    if (const auto packaged = Version::parse(owner->version); agrees(packaged)) return packaged;
  }
  const auto declared = version_in_headers(host, real, product.name);
  return agrees(declared) ? declared : named;
}

// Where a listed file is a link that leads nowhere, what is gone is the file at its end, which
// another package may own.
OwnedFile lost_end_of(const Site& site, OwnedFile file) {
  constexpr int most_links = 8;
  std::string end = file.path;
  for (int link = 0; link < most_links; ++link) {
    const auto target = site.host.link_target(end);
    if (!target) break;
    end = path::normalize(path::join(path::parent(end), *target));
  }
  for (const OwnedFile& listed : site.ownership.named(path::filename(end))) {
    if (listed.path == end) file = listed;
  }
  return file;
}

// The toolkits' folders. NVIDIA's archives are often unpacked into a folder that is searched, so
// for its libraries also those, and three levels below them.
text::Strings likely_folders(const Site& site, bool for_nvidia) {
  constexpr std::size_t most_folders = 400;
  const Host& host = site.host;
  text::Strings folders;
  for (const Toolkit& toolkit : site.machine.toolkits) append(folders, library_folders_of(toolkit));
  if (!for_nvidia) return folders;
  const bool windows = host.os() == Os::windows;
  text::Strings level = host.folders_in(windows ? "PATH" : "LD_LIBRARY_PATH");
  std::erase_if(level, [&](const std::string& folder) {
    return windows && path::is_within(folder, windows_folder(host));
  });
  for (int depth = 0; depth <= 3; ++depth) {
    text::Strings below;
    for (const auto& folder : level) {
      if (folders.size() >= most_folders || !host.is_folder(folder)) continue;
      folders.push_back(folder);
      // A library is no folder, and a stub is no copy.
      for (const auto& name : host.list(folder)) {
        if (!is_library_name(name) && name != "stubs") below.push_back(path::join(folder, name));
      }
    }
    level = std::move(below);
  }
  return folders;
}

text::Strings other_names_of(const Site& site, const std::string& library, text::Strings folders) {
  // Its parts differ from release to release, so cuDNN's front library stands for them.
  const std::string stem = library_stem(library);
  const std::string front = stem.starts_with("cudnn_") ? "cudnn" : stem;
  text::Strings files;
  const auto add = [&](const std::string& name, const std::string& file) {
    if (text::contains(name, ".so") != text::contains(library, ".so")) return;
    if (text::contains(text::lower(name), front) &&
        (library_stem(name) == stem || library_stem(name) == front) &&
        text::lower(name) != text::lower(library) && version_in_file_name(name) &&
        site.host.is_file(file))
      add_once(files, file);
  };
  for (const auto& [name, file] : site.ownership.files()) add(name, file.path);
  if (site.os() != Os::windows) append(folders, {"/usr/lib/x86_64-linux-gnu", "/usr/lib64"});
  for (const auto& folder : folders) {
    for (const auto& name : site.host.list(folder)) add(name, path::join(folder, name));
  }
  return files;
}

void attribute_missing(const Site& site, LoadProblem& problem) {
  // An extension module has one place: functorch/_C is no copy of torch/_C.
  if (problem.chain.empty() && !problem.path.empty()) {
    if (const auto listed = site.ownership.listed_at(problem.path)) {
      problem.deleted = true;
      problem.package = listed->package->name;
    }
    return;
  }
  const auto add_copy = [&](const std::string& file) {
    const auto is_known = [&](const OtherCopy& copy) {
      return site.host.same_file(copy.path, file);
    };
    if (site.host.is_file(file) && std::ranges::none_of(problem.other_copies, is_known)) {
      problem.other_copies.push_back({file, PassedOver::other_folder});
    }
  };
  for (const OwnedFile& file : site.ownership.named(problem.library)) {
    if (site.host.is_file(file.path)) {
      add_copy(file.path);
    } else if (!problem.deleted) {
      problem.deleted = true;
      const OwnedFile lost = lost_end_of(site, file);
      problem.package = lost.package->name;
      problem.path = lost.path;
    }
  }
  const text::Strings folders =
      likely_folders(site, nvidia_product_of(problem.library).has_value());
  for (const auto& folder : folders) add_copy(path::join(folder, problem.library));
  if (nvidia_product_of(problem.library))
    problem.other_names = other_names_of(site, problem.library, folders);
}

// A listed file that is gone matters only if the copy in use comes from outside the packages.
void note_replacement(const Site& site, const Library& library, LoadPrediction& prediction) {
  if (!library.path || !library.package.empty()) return;
  for (const OwnedFile& file : site.ownership.named(library.name)) {
    if (site.host.is_file(file.path)) continue;
    prediction.replaced.push_back({file.path, lost_end_of(site, file).package->name});
    return;
  }
}

}  // namespace

void identify(const Site& site, Library& library) {
  if (!library.path) return;
  const Package* owner = site.ownership.owner_of(*library.path);
  if (owner != nullptr) library.package = owner->name;
  const auto product = nvidia_product_of(library.name);
  if (product && !library.version) library.version = nvidia_dll_version(site.host, *library.path);
  if (product && !library.version) {
    library.version = nvidia_version(site.host, *library.path, *product, owner);
  }
}

void attribute(const Site& site, LoadPrediction& prediction) {
  prediction.rivals = rival_runtimes(site, prediction);
  for (Library& library : prediction.libraries) {
    identify(site, library);
    note_replacement(site, library, prediction);
  }
  for (LoadProblem& problem : prediction.problems) {
    if (problem.fault == LoadFault::not_found) {
      attribute_missing(site, problem);
      continue;
    }
    const std::string& file =
        problem.path.empty() && !problem.chain.empty() ? problem.chain.back() : problem.path;
    if (const Package* owner = site.ownership.owner_of(file)) problem.package = owner->name;
  }
}

}  // namespace gpuvet
