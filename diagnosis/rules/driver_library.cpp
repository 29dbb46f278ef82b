#include <fmt/core.h>

#include "core/base/path.h"
#include "core/facts/vendor_status.h"
#include "diagnosis/rules/driver_causes.h"

namespace gpuvet::driver_causes {
namespace {

Finding fault(Finding finding) {
  finding.stops = {driver_check};
  return finding;
}

std::string restart_and_read_log(const Machine& machine) {
  if (machine.wsl)
    return "run `wsl --shutdown` in Windows; if it persists, update the driver there";
  if (machine.os == Os::windows) {
    return "restart, and look at the GPU in Device Manager; if it persists, reinstall the driver";
  }
  return "read `sudo dmesg | grep NVRM`, and restart; if it persists, reinstall the driver";
}

// How to make the loader pass over the libcuda that it takes now.
std::string stop_using_library(const Machine& machine) {
  const DriverLibrary& cuda = machine.driver.cuda;
  const std::string file = cuda.path.value_or(cuda_library_name(machine));
  if (machine.os == Os::windows) {
    return fmt::format("reinstall the driver, and keep {} only in System32", path::filename(file));
  }
  if (text::contains(cuda.found_by, "LD_LIBRARY_PATH")) {
    return fmt::format("remove {} from LD_LIBRARY_PATH", path::parent(file));
  }
  return fmt::format("remove {} or the package that installed it, then run `sudo ldconfig`", file);
}

// The same as stop_using_library, for the model to try.
std::vector<PathChange> without_library(const DriverLibrary& cuda) {
  if (!text::contains(cuda.found_by, "LD_LIBRARY_PATH")) return {};
  return {{PathChange::Kind::drop_folder, path::parent(cuda.path.value_or(""))}};
}

text::Strings releases(const Driver& driver) {
  text::Strings lines;
  if (driver.kernel_version) lines.push_back("kernel module: " + driver.kernel_version->str());
  if (const auto cuda = release_of(driver.cuda)) lines.push_back("libcuda: " + cuda->str());
  if (const auto nvml = release_of(driver.nvml)) lines.push_back("NVML: " + nvml->str());
  if (const auto other = shadowed_driver(driver)) lines.push_back("not used: " + *other);
  return lines;
}

bool differs_from_module(const Driver& driver, const DriverLibrary& library) {
  const auto release = release_of(library);
  return release && driver.kernel_version && *release != *driver.kernel_version;
}

Finding no_device(const Machine& machine) {
  const bool has_card = machine.has_nvidia_gpu();
  return {.id = "driver-no-device",
          .summary = has_card ? "the NVIDIA driver is installed, but offers CUDA no GPU"
                              : "NVIDIA's real driver library is installed, and finds no GPU",
          .fix = has_card ? restart_and_read_log(machine)
                          : "nothing, unless this machine should have an NVIDIA GPU"};
}

Finding unknown_error(const Machine& machine) {
  Finding finding{.id = "driver-unknown-error",
                  .summary = "the NVIDIA driver fails to start CUDA, and gives no reason",
                  .fix = restart_and_read_log(machine)};
  if (machine.os == Os::linux_gnu && !machine.wsl) {
    finding.evidence = {
        "a common cause is the nvidia_uvm module: not loaded, or stuck after suspend"};
    finding.fix = fmt::format(
        "close CUDA programs and run `sudo modprobe -r nvidia_uvm && sudo modprobe nvidia_uvm`{}, "
        "or restart",
        machine.container ? " on the host" : "");
  }
  return finding;
}

}  // namespace

Cause hang_or_crash(const Machine& machine) {
  const Outcome outcome = machine.driver.cuda.answer.worker.outcome;
  if (outcome == Outcome::timed_out) {
    return fault({.id = "driver-hung",
                  .summary = "the NVIDIA driver did not answer in time",
                  .fix = "if many GPUs make it slow to start, raise --timeout. Otherwise " +
                         restart_and_read_log(machine)});
  }
  if (!is_failure(outcome)) return std::nullopt;
  return fault({.id = "driver-crashed",
                .summary = "the NVIDIA driver's library crashed when it was started",
                .fix = "reinstall the driver, then restart"});
}

Cause linux_library_under_wsl(const Machine& machine) {
  const DriverLibrary& cuda = machine.driver.cuda;
  // Without /dev/dxg, WSL's own library would do no better.
  if (!machine.wsl || !machine.driver.has_device_files || !cuda.path || !release_of(cuda) ||
      path::is_within(*cuda.path, "/usr/lib/wsl")) {
    return std::nullopt;
  }
  // A forward-compatibility library may work on top of WSL's; only running it tells.
  if (!was_run(cuda) && text::contains(*cuda.path, "compat")) return std::nullopt;
  return fault({.id = "driver-linux-library-in-wsl",
                .summary = "a Linux driver's libcuda is used in place of WSL's own",
                .evidence = {"needed: /usr/lib/wsl/lib/libcuda.so.1, which Windows provides"},
                .fix = stop_using_library(machine) + ". WSL needs no Linux driver package",
                .changes = without_library(machine.driver.cuda)});
}

Cause stub_shadows_driver(const Machine& machine) {
  const auto real = shadowed_driver(machine.driver);
  if (!is_stub(machine.driver) || !real) return std::nullopt;
  return fault({.id = "driver-stub-shadows",
                .summary = "the CUDA toolkit's stub is loaded in place of the NVIDIA driver",
                .evidence = {"not used, as it comes later: " + *real},
                .fix = stop_using_library(machine),
                .changes = without_library(machine.driver.cuda)});
}

Cause stub_only(const Machine& machine) {
  if (!is_stub(machine.driver)) return std::nullopt;
  return fault({.id = "driver-stub",
                .summary = "the only libcuda in reach is the CUDA toolkit's stub, not a driver",
                .evidence = {"the stub is for linking programs, and fails every call"},
                .fix = stop_using_library(machine) +
                       "; to use a GPU, install the NVIDIA driver's own libcuda"});
}

Cause library_missing(const Machine& machine) {
  // A container image is given its driver when it starts.
  const bool may_be_image =
      !machine.root.empty() && machine.os == Os::linux_gnu && !machine.has_nvidia_gpu();
  if (machine.driver.cuda.path || may_be_image) return std::nullopt;
  std::string fix = "reinstall the driver from https://www.nvidia.com/drivers";
  if (machine.container) {
    fix = "start the container with `--gpus all` and NVIDIA_DRIVER_CAPABILITIES=compute,utility";
  } else if (machine.wsl) {
    fix = "add /usr/lib/wsl/lib to LD_LIBRARY_PATH, or reinstall the driver in Windows";
  } else if (machine.os == Os::linux_gnu) {
    fix =
        "install the driver's CUDA library (Ubuntu: libnvidia-compute-*, Debian: libcuda1), or "
        "add its folder to LD_LIBRARY_PATH";
  }
  return fault(
      {.id = "driver-library-missing",
       .summary = fmt::format("the NVIDIA driver's {} is not found", cuda_library_name(machine)),
       .evidence = releases(machine.driver),
       .fix = fix});
}

Cause library_does_not_load(const Machine& machine) {
  if (machine.driver.cuda.answer.load_error.empty()) return std::nullopt;
  return fault(
      {.id = "driver-library-unloadable",
       .summary = fmt::format("the NVIDIA driver's {} does not load", cuda_library_name(machine)),
       .evidence = releases(machine.driver),
       .fix =
           shadowed_driver(machine.driver) ? stop_using_library(machine) : "reinstall the driver"});
}

// All of the driver's libraries are of one release, and the running module is of another.
Cause version_mismatch(const Machine& machine) {
  const Driver& driver = machine.driver;
  const bool nvml_says_so = driver.nvml.answer.status == nvml_status::version_mismatch;
  const bool names_say_so = !was_run(driver.nvml) && differs_from_module(driver, driver.cuda) &&
                            release_of(driver.cuda) == release_of(driver.nvml);
  // A stray NVML is not what stops a libcuda that fits the module.
  const bool cuda_fits = driver.kernel_version && release_of(driver.cuda) == driver.kernel_version;
  if (cuda_fits || !(nvml_says_so || names_say_so)) return std::nullopt;
  return fault({.id = "driver-version-mismatch",
                .summary = "the driver's libraries and its running kernel module are of different "
                           "releases, as after an update without a restart",
                .evidence = releases(driver),
                .fix = machine.container
                           ? "restart the host, and remove any NVIDIA driver package from the image"
                           : "restart; if it persists, remove all NVIDIA driver packages but one "
                             "release"});
}

Cause library_of_another_release(const Machine& machine) {
  const Driver& driver = machine.driver;
  const auto& status = driver.cuda.answer.status;
  if (status == cuda_status::compat_not_supported) {
    return fault({.id = "driver-compat-unsupported",
                  .summary = "libcuda is newer than the running driver, and this GPU does not "
                             "support that forward compatibility",
                  .evidence = releases(driver),
                  .fix = "if the driver was just updated, restart; otherwise " +
                         stop_using_library(machine)});
  }
  // A newer libcuda may be a forward-compatibility package at work. An older one never works.
  const bool is_older =
      differs_from_module(driver, driver.cuda) && *release_of(driver.cuda) < *driver.kernel_version;
  if (status != cuda_status::system_driver_mismatch && !is_older) return std::nullopt;
  return fault(
      {.id = "driver-library-mismatch",
       .summary =
           fmt::format("{} does not belong to the running driver", cuda_library_name(machine)),
       .evidence = releases(driver),
       .fix = "if the driver was just updated, restart; otherwise " + stop_using_library(machine)});
}

Cause refused_to_start(const Machine& machine) {
  const DriverAnswer& answer = machine.driver.cuda.answer;
  if (!answer.status) return std::nullopt;
  const bool lists_none = answer.status == cuda_status::success && answer.query_error.empty();
  if (lists_none || answer.status == cuda_status::no_device) return fault(no_device(machine));
  if (answer.status == cuda_status::unknown) return fault(unknown_error(machine));
  if (answer.status == cuda_status::system_not_ready) {
    return fault(
        {.id = "driver-system-not-ready",
         .summary = "the NVIDIA driver is waiting for a service that is not running",
         .evidence = {"on machines with NVSwitch, that service is the fabric manager"},
         .fix = machine.os == Os::windows
                    ? restart_and_read_log(machine)
                    : "on the host, install nvidia-fabricmanager of exactly the driver's release, "
                      "and run `sudo systemctl enable --now nvidia-fabricmanager`"});
  }
  return fault({.id = "driver-failed",
                .summary = "the NVIDIA driver fails, for a reason that gpuvet cannot explain",
                .fix = restart_and_read_log(machine)});
}

}  // namespace gpuvet::driver_causes
