#include "diagnosis/rules/old_driver.h"

#include <algorithm>

#include "catalog/tables/gpus.h"
#include "catalog/tables/nvidia_libraries.h"
#include "core/base/lists.h"
#include "diagnosis/rules/context.h"

namespace gpuvet {
namespace {

bool newer_driver_mends(const Finding& finding) {
  return is_error(finding) && finding.driver_floor;
}

void fold_floor_into(Finding& cause, const Finding& other) {
  for (const auto& name : other.stops) add_once(cause.stops, name);
  cause.evidence.push_back("also: " + other.summary);
  cause.driver_floor = std::max(cause.driver_floor, other.driver_floor);
  // Another build of one package would leave the rest as it is.
  cause.fix = update_driver_to(*cause.driver_floor);
}

}  // namespace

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

std::string update_driver_to(const Version& floor) {
  return "update the driver to " + floor.str() + " or newer";
}

void merge_driver_floors(Findings& driver_findings, Findings& findings) {
  const auto of_driver = std::ranges::find_if(driver_findings, newer_driver_mends);
  auto rest = findings.begin();
  Finding* cause = of_driver != driver_findings.end() ? &*of_driver : nullptr;
  if (cause == nullptr) {
    rest = std::ranges::find_if(findings, newer_driver_mends);
    if (rest == findings.end()) return;
    cause = &*rest++;
  }
  for (auto other = rest; other != findings.end(); ++other) {
    if (newer_driver_mends(*other)) fold_floor_into(*cause, *other);
  }
  findings.erase(std::remove_if(rest, findings.end(), newer_driver_mends), findings.end());
}

}  // namespace gpuvet
