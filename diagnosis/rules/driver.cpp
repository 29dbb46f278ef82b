#include "diagnosis/rules/driver.h"

#include <fmt/core.h>

#include <algorithm>

#include "catalog/tables/gpus.h"
#include "core/base/lists.h"
#include "core/facts/vendor_status.h"
#include "diagnosis/rules/driver_causes.h"

namespace gpuvet {
namespace {

using namespace driver_causes;
using Rule = Cause (*)(const Machine&);

Cause first_of(const Machine& machine, std::initializer_list<Rule> rules) {
  for (const Rule rule : rules) {
    if (auto cause = rule(machine)) return cause;
  }
  return std::nullopt;
}

// From the hardware upwards, so that the first match is the root.
Cause driver_cause(const Machine& machine, bool gpu_expected) {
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

bool failed(const DriverAnswer& answer) {
  return is_failure(answer.worker.outcome) || !answer.load_error.empty() ||
         answer.status.value_or(0) != 0 || !answer.query_error.empty();
}

// What is amiss although nothing is known to keep CUDA from a GPU.
Findings side_faults(const Driver& driver) {
  Findings findings;
  if (driver.cuda.answer.worker.outcome == Outcome::unknown) {
    findings.push_back({.id = "driver-not-queried",
                        .summary = "gpuvet could not ask the NVIDIA driver",
                        .evidence = {"its worker " + driver.cuda.answer.worker.ending},
                        .fix = "allow gpuvet to start itself as a child process"});
  }
  if (driver.works() && !driver.cuda.answer.query_error.empty()) {
    findings.push_back({.id = "gpu-not-answering",
                        .summary = "one of the GPUs does not answer",
                        .evidence = {driver.cuda.answer.query_error},
                        .fix = "look at it in nvidia-smi, and restart"});
  }
  if (driver.works() && failed(driver.nvml.answer)) {
    findings.push_back({.id = "driver-nvml-fails",
                        .summary = "CUDA starts, but NVML fails, which nvidia-smi and NCCL need",
                        .evidence = library_evidence(driver.nvml, "nvmlInit"),
                        .fix = "if that file is not the driver's own, take it off the search "
                               "path; otherwise restart, or reinstall the driver"});
  }
  return findings;
}

std::string describe_gpu(const Gpu& gpu) {
  text::Strings parts{gpu.name.empty() ? "NVIDIA GPU" : gpu.name};
  if (gpu.memory_bytes > 0) parts.push_back(text::bytes(gpu.memory_bytes));
  if (const Version& level = gpu.compute_capability; level.major() > 0) {
    parts.push_back(fmt::format("sm_{}{}", level.major(), level.minor()));
  }
  return text::join(parts, ", ");
}

// "2 x A; B".
std::string tally(const text::Strings& names) {
  text::Strings parts;
  for (const std::string& name : names) {
    const auto count = std::ranges::count(names, name);
    add_once(parts, count == 1 ? name : fmt::format("{} x {}", count, name));
  }
  return text::join(parts, "; ");
}

// From the best witness: CUDA, then NVML, then the bus.
std::string describe_gpus(const Machine& machine) {
  const auto& offered = machine.driver.cuda.answer.gpus;
  const auto& present = machine.driver.nvml.answer.gpus;
  text::Strings names;
  for (const Gpu& gpu : offered.empty() ? present : offered) names.push_back(describe_gpu(gpu));
  if (names.empty()) {
    for (const Adapter& card : adapters_of(machine, Adapter::nvidia)) {
      names.push_back(describe(card));
    }
  }
  if (offered.empty() || present.size() <= offered.size()) return tally(names);
  return fmt::format("{} ({} more hidden from CUDA)", tally(names),
                     present.size() - offered.size());
}

std::string describe_driver(const Driver& driver) {
  text::Strings parts;
  if (const auto release = driver_release(driver)) parts.push_back(release->str());
  if (const auto& cuda = driver.cuda.answer.cuda_version) {
    parts.push_back("runs CUDA up to " + cuda->str());
  }
  if (parts.empty()) parts.emplace_back("installed");
  if (!was_run(driver.cuda)) parts.emplace_back("not started");
  if (driver.cuda.answer.simulated) parts.emplace_back("simulated");
  return text::join(parts, ", ");
}

Check gpu_line(const Machine& machine) {
  if (machine.has_nvidia_gpu()) return {gpu_check, Outcome::passed, describe_gpus(machine)};
  if (!machine.root.empty()) return {gpu_check, Outcome::skipped, "files do not show it"};
  const bool unasked = machine.wsl && machine.driver.cuda.path && !was_run(machine.driver.cuda);
  return {gpu_check, Outcome::skipped, unasked ? "only the driver can tell" : "no NVIDIA GPU"};
}

Check driver_line(const Machine& machine) {
  const Driver& driver = machine.driver;
  if (!driver.cuda.path) {
    return {driver_check, Outcome::skipped,
            machine.has_nvidia_gpu() ? "not in reach" : "no NVIDIA driver"};
  }
  if (is_stub(driver)) return {driver_check, Outcome::skipped, "the CUDA toolkit's stub"};
  Outcome outcome = driver.works() ? Outcome::passed : Outcome::skipped;
  if (driver.cuda.answer.worker.outcome == Outcome::unknown) outcome = Outcome::unknown;
  return {driver_check, outcome, describe_driver(driver)};
}

void mark_stopped(Check& check, const Finding& cause, Outcome worker) {
  if (cause.severity == Severity::note && check.name == gpu_check &&
      check.outcome == Outcome::skipped) {
    return;
  }
  check.detail = cause.summary;
  if (cause.severity == Severity::error) {
    check.outcome = is_failure(worker) ? worker : Outcome::failed;
  } else {
    check.outcome = cause.severity == Severity::warning ? Outcome::unknown : Outcome::skipped;
  }
}

}  // namespace

Findings judge_driver(const Machine& machine, bool gpu_expected) {
  const Driver& driver = machine.driver;
  Findings findings = side_faults(driver);
  for (Finding& finding : findings) finding.severity = Severity::warning;
  if (auto cause = driver_cause(machine, gpu_expected)) {
    append(cause->evidence, library_evidence(driver.cuda, "cuInit"));
    if (const DriverAnswer& nvml = driver.nvml.answer; nvml.status.value_or(0) != 0) {
      cause->evidence.push_back(describe_status("nvmlInit", *nvml.status, nvml.status_name));
    }
    findings.insert(findings.begin(), *cause);
  }
  if (!gpu_expected) {
    for (Finding& finding : findings) finding.severity = Severity::note;
  }
  return findings;
}

std::vector<Check> driver_checks(const Machine& machine, const Findings& driver_findings) {
  std::vector<Check> checks{gpu_line(machine), driver_line(machine)};
  for (Check& check : checks) {
    for (const Finding& finding : driver_findings) {
      if (!finding.stops.empty() && finding.stops.front() == check.name) {
        mark_stopped(check, finding, machine.driver.cuda.answer.worker.outcome);
      }
    }
  }
  return checks;
}

}  // namespace gpuvet
