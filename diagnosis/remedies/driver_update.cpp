#include "diagnosis/remedies/driver_update.h"

#include <algorithm>

#include "catalog/tables/gpus.h"
#include "catalog/tables/nvidia_libraries.h"

namespace gpuvet {

std::optional<Version> driver_needed_for(const Machine& machine, const Version& cuda) {
  const auto floor = driver_floor(cuda, machine.wsl ? Os::windows : machine.os);
  std::optional<int> for_any_gpu;
  for (const Gpu& gpu : gpus_in_question(machine)) {
    const auto generation = generation_of(gpu.compute_capability);
    const int branch = generation ? driver_branch_of(generation->first_cuda).value_or(0) : 0;
    for_any_gpu = std::min(for_any_gpu.value_or(branch), branch);
  }
  return floor && for_any_gpu > floor->major() ? Version{*for_any_gpu} : floor;
}

Remedy update_driver_to(const Version& floor) {
  return Remedy(Action{RemedyKind::update_driver, say("remedy.update-driver", {{"floor", floor}})});
}

Remedy update_driver_for(const Machine& machine, const Version& cuda) {
  if (const auto floor = driver_needed_for(machine, cuda)) return update_driver_to(*floor);
  return Remedy(
      Action{RemedyKind::update_driver, say("remedy.update-driver-for", {{"cuda", cuda.major()}})});
}

}  // namespace gpuvet
