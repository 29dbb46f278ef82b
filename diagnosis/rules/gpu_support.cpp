#include "diagnosis/rules/gpu_support.h"

#include <fmt/core.h>

#include <algorithm>

#include "catalog/tables/gpus.h"
#include "core/base/lists.h"
#include "core/base/text.h"
#include "diagnosis/rules/context.h"
#include "diagnosis/rules/old_driver.h"

namespace gpuvet {
namespace {

std::optional<Finding> lack_of_support(const Version& release, const Gpu& gpu) {
  const auto generation = generation_of(gpu.compute_capability);
  if (!generation) return std::nullopt;
  const std::string name = name_and_architecture(gpu);
  const std::string found = "found: driver " + release.str();
  if (const auto first = driver_branch_of(generation->first_cuda); release.major() < first) {
    return Finding{.id = "driver-too-old-for-gpu",
                   .summary = "the NVIDIA driver is too old for " + name,
                   .evidence = {found, fmt::format("needed: CUDA {}, the first for this GPU",
                                                   generation->first_cuda.str())},
                   .fix = update_driver_to(Version{*first}),
                   .stops = {"Driver"},
                   .driver_floor = Version{*first}};
  }
  // Windows numbers a branch's releases up to nine higher.
  if (const auto last = generation->last_driver_branch; last && release.major() >= *last + 10) {
    return Finding{.id = "driver-dropped-gpu",
                   .summary = "this NVIDIA driver no longer supports " + name,
                   .evidence = {found, fmt::format("needed: driver branch {} or older", *last)},
                   .fix = fmt::format("install a driver of the {} branch", *last),
                   .stops = {"Driver"}};
  }
  return std::nullopt;
}

}  // namespace

void add_gpu_support(const Machine& machine, Findings& driver_findings) {
  const auto release = driver_release(machine.driver);
  if (!release || machine.driver.works()) return;
  const auto gpus = gpus_in_question(machine);
  const auto is_supported = [&](const Gpu& gpu) { return !lack_of_support(*release, gpu); };
  if (gpus.empty() || std::ranges::any_of(gpus, is_supported)) return;
  std::erase_if(driver_findings, [](const Finding& finding) {
    return has(text::Strings{"driver-rejects-gpu", "driver-no-device", "driver-not-loaded"},
               finding.id);
  });
  if (has_error(driver_findings)) return;
  driver_findings.push_back(*lack_of_support(*release, gpus.front()));
}

std::vector<Check> assumed_checks(const Machine& machine, const Findings& driver_findings) {
  const Driver& driver = machine.driver;
  text::Strings names;
  for (const Gpu& gpu : gpus_in_question(machine)) names.push_back(name_and_architecture(gpu));
  Check gpu{"GPU", Outcome::skipped, "not known, so no kernel is judged; name one with --gpu"};
  if (!names.empty()) {
    gpu = {"GPU", Outcome::passed,
           text::join(names, "; ") + (driver.assumed_gpu ? ", assumed" : ", as found here")};
  }
  const auto release = driver_release(driver);
  if (!release) {
    return {gpu, {"Driver", Outcome::skipped, "taken to be new enough; name one with --driver"}};
  }
  std::string detail = release->str();
  if (const auto cuda = driver_cuda(driver)) detail += ", runs CUDA up to " + cuda->str();
  detail += driver.assumed_version ? ", assumed" : ", as found here";
  return {gpu, {"Driver", driver_findings.empty() ? Outcome::passed : Outcome::failed, detail}};
}

}  // namespace gpuvet
