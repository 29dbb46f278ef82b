#include "probes/packages/required_wheels.h"

#include "catalog/tables/nvidia_libraries.h"
#include "core/base/lists.h"
#include "probes/python/packages.h"

namespace gpuvet {
namespace {

// A wheel pins the NVIDIA wheels that it was built against, by name or through cuda-toolkit.
std::string wheel_providing(const NvidiaProduct& product, const Framework& framework,
                            const text::Strings& requirements) {
  std::string wheel;
  for (const auto& requirement : requirements) {
    const std::string name =
        canonical_name(requirement.substr(0, requirement.find_first_of("=<>~![")));
    if (name == product.wheel || name.starts_with(product.wheel + "-cu1")) return requirement;
    if (name == "cuda-toolkit" && framework.cuda_version) {
      wheel = product.wheel_for(*framework.cuda_version);
    }
  }
  return wheel;
}

}  // namespace

text::Strings requirements_of(const Site& site, const Framework& framework) {
  // torch asks for NVIDIA's wheels on Linux only. On Windows it carries their DLLs itself.
  if (site.os() == Os::windows && framework.module == "torch") return {};
  const Package* package = find_by(site.python->packages, &Package::name, framework.package);
  return package != nullptr ? requirements_of(site.host, *package) : text::Strings{};
}

void name_requirements(const Site& site, const Framework& framework, LoadPrediction& prediction) {
  for (LoadProblem& problem : prediction.problems) {
    const auto product = nvidia_product_of(problem.library);
    if (!product || problem.fault != LoadFault::not_found || problem.deleted) continue;
    if (framework.installer != "conda") {
      problem.requirement = wheel_providing(*product, framework, requirements_of(site, framework));
    } else if (framework.cuda_version >= Version{12} || product->name == "cuDNN" ||
               product->name == "NCCL") {
      problem.requirement = product->conda_package;
    } else if (framework.cuda_version) {
      problem.requirement = "cudatoolkit=" + framework.cuda_version->str();
    }
  }
}

void read_pinned_cudnn(const Site& site, Framework& framework) {
  if (framework.cudnn_version || framework.build != Build::cuda) return;
  const std::string pin =
      wheel_providing(*nvidia_product_of("cudnn"), framework, requirements_of(site, framework));
  if (const auto at = pin.find("=="); at != std::string::npos) {
    framework.cudnn_version = Version::parse(pin.substr(at + 2));
  }
}

void add_deleted_parts(const Site& site, Framework& framework) {
  text::Strings in_use;
  text::Strings known;
  for (const LoadPrediction* prediction : {&framework.on_import, &framework.on_gpu_use}) {
    for (const Library& library : prediction->libraries) {
      add_once(in_use, library.package);
      add_once(known, library_stem(library.name));
    }
  }
  for (const auto& [name, file] : site.ownership.files()) {
    const std::string stem = library_stem(name);
    const bool is_part = stem.starts_with("cudnn_") || stem.starts_with("nvrtc-builtins");
    if (!is_part || has(known, stem) || !has(in_use, file.package->name) ||
        site.host.is_file(file.path))
      continue;
    known.push_back(stem);
    framework.on_gpu_use.problems.push_back(
        {.library = name, .path = file.path, .package = file.package->name, .deleted = true});
  }
}

}  // namespace gpuvet
