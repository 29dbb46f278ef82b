#include <algorithm>

#include "catalog/tables/gpus.h"
#include "catalog/tables/nvidia_libraries.h"
#include "diagnosis/remedies/driver_update.h"
#include "diagnosis/remedies/other_build.h"
#include "diagnosis/rule.h"

namespace gpuvet::rules {
namespace {

// From CUDA 11 on, any driver of a major version runs all of it, from the table's floor up.
bool is_too_old_for(const Machine& machine, const Version& cuda) {
  if (machine.driver.cuda.is_stub) return false;
  const auto runs = machine.driver.cuda.answer.cuda_version;
  // A forward-compatibility libcuda runs more than the kernel module's release says.
  if (runs && *runs >= cuda.major_minor()) return false;
  if (runs && (runs->major() < cuda.major() || cuda.major() < 11)) return true;
  const auto release = std::max(machine.driver.version(), machine.driver.cuda.file_version);
  const auto floor = driver_floor(cuda, machine.wsl ? Os::windows : machine.os);
  if (!release || !floor) return false;
  // --driver 525 names a branch, not its first release.
  return machine.driver.assumed_version && !text::contains(release->str(), ".")
             ? release->major() < floor->major()
             : *release < *floor;
}

Words driver_line(const Driver& driver) {
  const Words named = driver.version() ? say("driver.release", {{"release", *driver.version()}})
                                       : say("driver.no-release");
  const auto& runs = driver.cuda.answer.cuda_version;
  return evidence::found(runs ? say("driver.supports", {{"driver", named}, {"cuda", *runs}})
                              : named);
}

bool has_dropped_gpu(const Machine& machine, const Version& cuda) {
  const auto gpus = gpus_in_question(machine);
  const auto generation = gpus.empty() ? std::nullopt : generation_of(gpus[0].compute_capability);
  return generation && generation->last_cuda && generation->last_cuda->major() < cuda.major();
}

Claims for_build(const Situation& situation, const Examined& package) {
  const Machine& machine = situation.machine;
  if (package.build != Build::cuda || !package.gpu_expected || !package.cuda_version ||
      package.run.gpu_available == true || !is_too_old_for(machine, *package.cuda_version)) {
    return {};
  }
  const Version& cuda = *package.cuda_version;
  const bool driver_helps = !has_dropped_gpu(machine, cuda);
  return only(about(
      package, Stage::driver,
      {.code = Code::driver_too_old,
       .summary = say("driver-too-old.summary", {{"name", package.name}}),
       .evidence = {driver_line(machine.driver),
                    say("driver-too-old.needed",
                        {{"cuda", cuda}, {"name", package.name}, {"version", package.version}})},
       .remedy =
           driver_helps
               ? update_driver_for(machine, cuda).or_else(build_for_this_driver(situation, package))
               : other_build(situation, package),
       .predicts = {gpu_trouble()},
       .yields_to = {Code::cuda_dropped_gpu},
       .driver_floor = driver_helps ? driver_needed_for(machine, cuda) : std::nullopt}));
}

// The first is the one that builds use. Wheels bring their own runtime, so this is only a note.
std::optional<Claim> for_toolkit(const Machine& machine) {
  if (machine.toolkits.empty()) return std::nullopt;
  const Toolkit& toolkit = machine.toolkits.front();
  if (!toolkit.version || !is_too_old_for(machine, *toolkit.version)) return std::nullopt;
  const Remedy update = update_driver_for(machine, *toolkit.version);
  return Claim{.code = Code::toolkit_newer_than_driver,
               .summary = say("toolkit-newer-than-driver.summary", {{"cuda", *toolkit.version}}),
               .evidence = {driver_line(machine.driver),
                            say("toolkit-newer-than-driver.toolkit", {{"folder", toolkit.path}})},
               .remedy = update.introduced_by(say("toolkit-newer-than-driver.fix",
                                                  {{"step", update.actions().front().text}}))};
}

}  // namespace

Claims driver_supports_cuda(const Situation& situation) {
  Claims claims = of_each_package(situation, for_build);
  if (situation.is_about_machine() && situation.gpu_expected)
    add(claims, for_toolkit(situation.machine));
  return claims;
}

}  // namespace gpuvet::rules
