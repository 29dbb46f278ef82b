
#include "diagnosis/rule.h"
#include "diagnosis/rules/driver/driver_signs.h"
#include "diagnosis/rules/driver/hardware_causes.h"
#include "diagnosis/rules/driver/library_causes.h"

namespace gpuvet::rules {
namespace {

using namespace driver_causes;

std::optional<Claim> first_of(
    const Machine& machine,
    std::initializer_list<std::optional<Claim> (*)(const Machine&)> causes) {
  for (const auto cause : causes) {
    if (auto claim = cause(machine)) return claim;
  }
  return std::nullopt;
}

// From the hardware upwards, so that the first match is the root.
std::optional<Claim> root_cause(const Machine& machine, bool gpu_expected) {
  if (auto cause = hang_or_crash(machine)) return cause;
  if (machine.driver.works()) return std::nullopt;
  if (!gpu_expected && !machine.has_nvidia_gpu()) {
    // Having no GPU is no fault here. What looks like a driver or a GPU is still explained.
    return first_of(machine, {linux_library_under_wsl, stub_shadows_driver, stub_only,
                              library_does_not_load, version_mismatch, library_of_another_release,
                              refused_to_start, other_vendor_only});
  }
  return first_of(machine, {held_by_another_driver, not_installed, module_not_loaded,
                            linux_library_under_wsl, stub_shadows_driver, other_vendor_only,
                            container_without_gpu, no_gpu, stub_only, library_missing,
                            library_does_not_load, version_mismatch, library_of_another_release,
                            hidden_by_variable, device_files_forbidden, refused_to_start});
}

}  // namespace

// What keeps CUDA from a GPU. Where the driver was not started, only files and variables count.
Claims driver_state(const Situation& situation) {
  const Driver& driver = situation.machine.driver;
  if (!situation.is_about_machine() || driver.is_assumed()) return {};
  auto claim = root_cause(situation.machine, situation.gpu_expected);
  if (!claim) return {};
  append(claim->evidence, library_evidence(driver.cuda, "cuInit"));
  claim->evidence.push_back(status_evidence("nvmlInit", driver.nvml.answer));
  if (!situation.gpu_expected) claim->severity = Severity::note;
  // Only a driver that takes no GPU may be so for want of support.
  if (claim->depth == Depth::fault) claim->depth = Depth::build;
  return only(stopping_cuda(situation, *std::move(claim)));
}

}  // namespace gpuvet::rules
