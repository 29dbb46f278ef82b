#include "probes/machine/library_facts.h"

#include <map>

#include "catalog/tables/nvidia_libraries.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "probes/machine/toolkits.h"
#include "probes/machine/windows_libraries.h"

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
  for (const Toolkit& toolkit : site.machine.toolkits) {
    for (const auto& folder : library_folders_of(toolkit))
      add_copy(path::join(folder, problem.library));
  }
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
