#include "probes/packages/import_order.h"

#include "core/base/lists.h"
#include "probes/packages/frameworks.h"

namespace gpuvet {
namespace {

// Puts the first's copies in place of the second's own, and returns those.
std::vector<Library> take_over(const Host& host, const Framework& first, Framework& second) {
  std::vector<Library> taken;
  for (LoadPrediction* prediction : {&second.on_import, &second.on_gpu_use}) {
    for (Library& own : prediction->libraries) {
      const Library* earlier = find_by(first.on_import.libraries, &Library::name, own.name);
      if (earlier == nullptr || !earlier->path || !own.path || *earlier->path == *own.path ||
          host.same_file(*earlier->path, *own.path)) {
        continue;
      }
      Library replacement = *earlier;
      replacement.search = {SearchStep::earlier_import, first.module};
      replacement.other_copies = {{*own.path, PassedOver::already_loaded}};
      own = replacement;
      taken.push_back(std::move(replacement));
    }
  }
  return taken;
}

}  // namespace

std::vector<OrderEffect> import_order_effects(const Site& site,
                                              const std::vector<Framework>& frameworks,
                                              bool in_one_process) {
  // Extensions come after their framework whatever the user writes, so only these have an order.
  std::vector<Framework> alone;
  for (const Framework& framework : frameworks) {
    if (framework.location.empty() || !framework.computes) continue;
    alone.push_back(framework);
  }
  std::vector<OrderEffect> effects;
  if (alone.size() < 2) return effects;
  // Under --import they were modelled in one process, so each is modelled again by itself.
  for (Framework& framework : alone) {
    if (in_one_process) framework = inspect_frameworks(site, {framework.module}).back();
  }
  std::erase_if(alone, [](const Framework& one) { return !one.on_import.problems.empty(); });
  for (const Framework& first : alone) {
    for (const Framework& second : alone) {
      OrderEffect effect{.first = first.module, .second = second};
      effect.taken = take_over(site.host, first, effect.second);
      if (effect.taken.empty()) continue;
      const Framework together = inspect_frameworks(site, {first.module, second.module}).back();
      effect.second.on_import.problems = together.on_import.problems;
      effect.second.on_gpu_use.problems = together.on_gpu_use.problems;
      effects.push_back(std::move(effect));
    }
  }
  return effects;
}

}  // namespace gpuvet
