#include <algorithm>

#include "catalog/tables/gpus.h"
#include "diagnosis/remedies/driver_update.h"
#include "diagnosis/rule.h"
#include "diagnosis/rules/driver/driver_signs.h"

namespace gpuvet::rules {
namespace {

std::optional<Claim> lack_of_support(const Version& release, const Gpu& card) {
  const auto generation = generation_of(card.compute_capability);
  if (!generation) return std::nullopt;
  const std::string gpu = name_and_architecture(card);
  const Words found = evidence::found(say("driver.release", {{"release", release}}));
  if (const auto first = driver_branch_of(generation->first_cuda); release.major() < first) {
    return Claim{.code = Code::driver_too_old_for_gpu,
                 .summary = say("driver-too-old-for-gpu.summary", {{"gpu", gpu}}),
                 .evidence = {found, say("driver-too-old-for-gpu.needed",
                                         {{"cuda", generation->first_cuda}})},
                 .remedy = update_driver_to(Version{*first}),
                 .driver_floor = Version{*first}};
  }
  // Windows numbers a branch's releases up to nine higher.
  if (const auto last = generation->last_driver_branch; last && release.major() >= *last + 10) {
    return Claim{.code = Code::driver_dropped_gpu,
                 .summary = say("driver-dropped-gpu.summary", {{"gpu", gpu}}),
                 .evidence = {found, say("driver-dropped-gpu.needed", {{"branch", *last}})},
                 .remedy = say("driver-dropped-gpu.fix", {{"branch", *last}})};
  }
  return std::nullopt;
}

}  // namespace

// A driver that has started is not judged.
Claims driver_supports_gpu(const Situation& situation) {
  const Machine& machine = situation.machine;
  const auto release = driver_release(machine.driver);
  if (!situation.is_about_machine() || !situation.gpu_expected || !release ||
      machine.driver.works())
    return {};
  const auto gpus = gpus_in_question(machine);
  const auto is_supported = [&](const Gpu& gpu) { return !lack_of_support(*release, gpu); };
  if (gpus.empty() || std::ranges::any_of(gpus, is_supported)) return {};
  return only(stopping_cuda(situation, *lack_of_support(*release, gpus.front())));
}

}  // namespace gpuvet::rules
