#include "diagnosis/rules/driver/library_causes.h"

#include "core/base/path.h"
#include "core/facts/vendor_status.h"
#include "diagnosis/rules/driver/driver_signs.h"

namespace gpuvet::driver_causes {
namespace {

Words restart_and_read_log(const Machine& machine) {
  if (machine.wsl) return say("driver.restart-wsl");
  if (machine.os == Os::windows) return say("driver.restart-windows");
  return say("driver.restart-linux");
}

// How to make the loader pass over the libcuda that it takes now.
Words stop_using_library(const Machine& machine) {
  const DriverLibrary& cuda = machine.driver.cuda;
  const std::string file = cuda.path.value_or(cuda_library_name(machine));
  if (machine.os == Os::windows)
    return say("driver.keep-in-system32", {{"library", path::filename(file)}});
  if (cuda.search.step == SearchStep::ld_library_path)
    return say("driver.drop-folder", {{"folder", path::parent(file)}});
  return say("driver.remove-file", {{"file", file}});
}

// `text` says the same as stop_using_library. The model can try it where it changes a variable.
Remedy without_library(const DriverLibrary& cuda, const Words& text) {
  if (cuda.search.step != SearchStep::ld_library_path) return text;
  return change_path(text, {{PathAction::drop_folder, path::parent(cuda.path.value_or(""))}});
}

Words restart_or_stop_using(const Machine& machine) {
  return say("driver.restart-or", {{"step", stop_using_library(machine)}});
}

Lines releases(const Driver& driver) {
  Lines lines;
  if (driver.kernel_version)
    lines.push_back(say("driver.module-release", {{"release", *driver.kernel_version}}));
  if (const auto release = release_of(driver.cuda))
    lines.push_back(say("driver.libcuda-release", {{"release", *release}}));
  if (const auto release = release_of(driver.nvml))
    lines.push_back(say("driver.nvml-release", {{"release", *release}}));
  if (const auto file = shadowed_driver(driver))
    lines.push_back(say("driver.not-used", {{"file", *file}}));
  return lines;
}

bool differs_from_module(const Driver& driver, const DriverLibrary& library) {
  const auto release = release_of(library);
  return release && driver.kernel_version && *release != *driver.kernel_version;
}

Claim no_device(const Machine& machine) {
  const bool has_card = machine.has_nvidia_gpu();
  return {.code = Code::driver_no_device,
          .summary =
              has_card ? say("driver-no-device.summary") : say("driver-no-device.summary-no-card"),
          .remedy = has_card ? restart_and_read_log(machine) : say("driver-no-device.fix-no-card"),
          .depth = Depth::suspicion};
}

Claim unknown_error(const Machine& machine) {
  const Words summary = say("driver-unknown-error.summary");
  if (machine.os != Os::linux_gnu || machine.wsl)
    return {Code::driver_unknown_error, summary, {}, restart_and_read_log(machine)};
  return {.code = Code::driver_unknown_error,
          .summary = summary,
          .evidence = {say("driver-unknown-error.uvm")},
          .remedy = run(machine.container ? say("driver-unknown-error.fix-container")
                                          : say("driver-unknown-error.fix"),
                        "sudo modprobe -r nvidia_uvm && sudo modprobe nvidia_uvm")
                        .or_else(say("driver-unknown-error.fix-restart"))};
}

Words bring_library(const Machine& machine) {
  if (machine.container) return say("driver-library-missing.fix-container");
  if (machine.wsl) return say("driver-library-missing.fix-wsl");
  if (machine.os == Os::windows) return say("driver-library-missing.fix-windows");
  return say("driver-library-missing.fix");
}

}  // namespace

std::optional<Claim> hang_or_crash(const Machine& machine) {
  const Outcome outcome = machine.driver.cuda.answer.worker.outcome;
  if (outcome == Outcome::timed_out) {
    return Claim{.code = Code::driver_hung,
                 .summary = say("driver-hung.summary"),
                 .remedy = say("driver-hung.fix", {{"step", restart_and_read_log(machine)}})};
  }
  if (!is_failure(outcome)) return std::nullopt;
  return Claim{.code = Code::driver_crashed,
               .summary = say("driver-crashed.summary"),
               .remedy = say("driver-crashed.fix")};
}

std::optional<Claim> linux_library_under_wsl(const Machine& machine) {
  const DriverLibrary& cuda = machine.driver.cuda;
  // Without /dev/dxg, WSL's own library would do no better.
  if (!machine.wsl || !machine.driver.has_device_files || !cuda.path || !release_of(cuda) ||
      path::is_within(*cuda.path, "/usr/lib/wsl")) {
    return std::nullopt;
  }
  // A forward-compatibility library may work on top of WSL's; only running it tells.
  if (!was_run(cuda) && text::contains(*cuda.path, "compat")) return std::nullopt;
  return Claim{.code = Code::driver_linux_library_in_wsl,
               .summary = say("driver-linux-library-in-wsl.summary"),
               .evidence = {say("driver-linux-library-in-wsl.needed")},
               .remedy = without_library(cuda, say("driver-linux-library-in-wsl.fix",
                                                   {{"step", stop_using_library(machine)}}))};
}

std::optional<Claim> stub_shadows_driver(const Machine& machine) {
  const auto real = shadowed_driver(machine.driver);
  if (!is_stub(machine.driver) || !real) return std::nullopt;
  return Claim{.code = Code::driver_stub_shadows,
               .summary = say("driver-stub-shadows.summary"),
               .evidence = {say("driver-stub-shadows.not-used", {{"file", *real}})},
               .remedy = without_library(machine.driver.cuda, stop_using_library(machine))};
}

std::optional<Claim> stub_only(const Machine& machine) {
  if (!is_stub(machine.driver)) return std::nullopt;
  return Claim{.code = Code::driver_stub,
               .summary = say("driver-stub.summary"),
               .evidence = {say("driver-stub.purpose")},
               .remedy = say("driver-stub.fix", {{"step", stop_using_library(machine)}})};
}

std::optional<Claim> library_missing(const Machine& machine) {
  // A container image is given its driver when it starts.
  const bool may_be_image =
      !machine.root.empty() && machine.os == Os::linux_gnu && !machine.has_nvidia_gpu();
  if (machine.driver.cuda.path || may_be_image) return std::nullopt;
  return Claim{
      .code = Code::driver_library_missing,
      .summary = say("driver-library-missing.summary", {{"library", cuda_library_name(machine)}}),
      .evidence = releases(machine.driver),
      .remedy = bring_library(machine)};
}

std::optional<Claim> library_does_not_load(const Machine& machine) {
  if (machine.driver.cuda.answer.load_error.empty()) return std::nullopt;
  return Claim{.code = Code::driver_library_unloadable,
               .summary = say("driver-library-unloadable.summary",
                              {{"library", cuda_library_name(machine)}}),
               .evidence = releases(machine.driver),
               .remedy = shadowed_driver(machine.driver) ? stop_using_library(machine)
                                                         : say("driver-library-unloadable.fix")};
}

// All of the driver's libraries are of one release, and the running module is of another.
std::optional<Claim> version_mismatch(const Machine& machine) {
  const Driver& driver = machine.driver;
  const bool nvml_says_so = driver.nvml.answer.status == nvml_status::version_mismatch;
  const bool names_say_so = !was_run(driver.nvml) && differs_from_module(driver, driver.cuda) &&
                            release_of(driver.cuda) == release_of(driver.nvml);
  // A stray NVML is not what stops a libcuda that fits the module.
  const bool cuda_fits = driver.kernel_version && release_of(driver.cuda) == driver.kernel_version;
  if (cuda_fits || !(nvml_says_so || names_say_so)) return std::nullopt;
  return Claim{.code = Code::driver_version_mismatch,
               .summary = say("driver-version-mismatch.summary"),
               .evidence = releases(driver),
               .remedy = machine.container ? say("driver-version-mismatch.fix-container")
                                           : say("driver-version-mismatch.fix")};
}

std::optional<Claim> library_of_another_release(const Machine& machine) {
  const Driver& driver = machine.driver;
  const auto& status = driver.cuda.answer.status;
  if (status == cuda_status::compat_not_supported) {
    return Claim{Code::driver_compat_unsupported, say("driver-compat-unsupported.summary"),
                 releases(driver), restart_or_stop_using(machine)};
  }
  // A newer libcuda may be a forward-compatibility package at work. An older one never works.
  const bool is_older =
      differs_from_module(driver, driver.cuda) && *release_of(driver.cuda) < *driver.kernel_version;
  if (status != cuda_status::system_driver_mismatch && !is_older) return std::nullopt;
  return Claim{Code::driver_library_mismatch,
               say("driver-library-mismatch.summary", {{"library", cuda_library_name(machine)}}),
               releases(driver), restart_or_stop_using(machine)};
}

std::optional<Claim> refused_to_start(const Machine& machine) {
  const DriverAnswer& answer = machine.driver.cuda.answer;
  if (!answer.status) return std::nullopt;
  const bool lists_none = answer.status == cuda_status::success && answer.query_error.empty();
  if (lists_none || answer.status == cuda_status::no_device) return no_device(machine);
  if (answer.status == cuda_status::unknown) return unknown_error(machine);
  if (answer.status == cuda_status::system_not_ready) {
    return Claim{.code = Code::driver_system_not_ready,
                 .summary = say("driver-system-not-ready.summary"),
                 .evidence = {say("driver-system-not-ready.service")},
                 .remedy = machine.os == Os::windows
                               ? restart_and_read_log(machine)
                               : run(say("driver-system-not-ready.fix"),
                                     "sudo systemctl enable --now nvidia-fabricmanager")};
  }
  return Claim{.code = Code::driver_failed,
               .summary = say("driver-failed.summary"),
               .remedy = restart_and_read_log(machine)};
}

}  // namespace gpuvet::driver_causes
