#include "probes/packages/incidental.h"

#include <algorithm>

#include "catalog/package_traits.h"
#include "core/base/requirement.h"
#include "probes/packages/import_walk.h"
#include "probes/packages/required_wheels.h"
#include "probes/python/modules.h"
#include "probes/python/requirements.h"

namespace gpuvet {
namespace {

// PyTorch brings Triton along for torch.compile alone.
bool triton_came_with_torch(const Site& site, const std::vector<Framework>& frameworks) {
  const Framework* torch = find_by(frameworks, &Framework::module, "torch");
  const auto needs_triton = [](const Framework& one) { return has(one.needs, "triton"); };
  if (torch == nullptr || std::ranges::any_of(frameworks, needs_triton)) return false;
  return torch->installer == "conda" ||
         std::ranges::any_of(requirements_of(site, *torch), [](const auto& one) {
           return one.starts_with("triton") || one.starts_with("pytorch-triton");
         });
}

bool is_set_up_for_gpu(const Framework& framework) {
  return framework.build == Build::cuda &&
         (framework.module != "tensorflow" || framework.on_gpu_use.problems.empty());
}

bool came_as_requirement(const Site& site, const Framework& framework) {
  const Package* package = find_by(site.python->packages, &Package::name, framework.package);
  return package != nullptr && is_only_required(site, *package);
}

bool is_imported_by_requirer(const Site& site, const Framework& framework) {
  return std::ranges::any_of(site.python->packages, [&](const Package& other) {
    if (!has(required_names(site, other), canonical_name(framework.package))) return false;
    const std::string module = module_of_distribution(site, other.name);
    return !module.empty() && ImportWalk(site, module, locate_any_module(site, module))
                                  .imports(top_module(framework.module));
  });
}

// Whether the environment is there for this framework.
bool is_main(const Site& site, const Framework& framework, const std::vector<Framework>& all) {
  const PackageTraits& traits = traits_of(framework.module);
  if (traits.has(Trait::main_framework)) return true;
  if (traits.has(Trait::engine)) {
    const auto is_its_front = [&](const Framework& other) {
      return has(other.needs, framework.module);
    };
    return std::ranges::any_of(all, is_its_front) || !came_as_requirement(site, framework);
  }
  return (framework.module == "tensorflow" || framework.module == "jax") &&
         is_set_up_for_gpu(framework);
}

}  // namespace

// Other packages bring in a CPU build of a framework, or TensorFlow for its tools alone.
void mark_incidental(const Site& site, const text::Strings& named,
                     std::vector<Framework>& frameworks) {
  const auto is_a_main = [&](const Framework& one) { return is_main(site, one, frameworks); };
  const bool has_main = std::ranges::any_of(frameworks, is_a_main);
  for (Framework& one : frameworks) {
    if (has(named, one.module)) continue;
    if (one.module == "triton") {
      one.incidental = triton_came_with_torch(site, frameworks);
    } else if (one.found_by_files || traits_of(one.module).has(Trait::optional_part)) {
      one.incidental = came_as_requirement(site, one);
      one.dispensable = one.incidental && !is_imported_by_requirer(site, one);
    } else if (one.computes && !is_a_main(one)) {
      // Whoever installed onnxruntime-gpu wants the GPU, whatever brought its CPU twin.
      const bool has_twin =
          find_by(site.python->packages, &Package::name, one.package + "-gpu") != nullptr;
      one.incidental =
          traits_of(one.module).has(Trait::engine) ||
          (!is_set_up_for_gpu(one) && !has_twin && (has_main || came_as_requirement(site, one)));
    }
  }
}

}  // namespace gpuvet
