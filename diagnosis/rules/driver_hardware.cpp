#include <fmt/core.h>

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/shell.h"
#include "core/facts/vendor_status.h"
#include "diagnosis/rules/driver_causes.h"

namespace gpuvet::driver_causes {
namespace {

constexpr int amd = 0x1002;
constexpr int intel = 0x8086;

// The NVIDIA cards of a Linux machine, if NVIDIA's module has none of them.
std::vector<Adapter> cards_without_module(const Machine& machine) {
  auto cards = adapters_of(machine, Adapter::nvidia);
  const bool any_bound = find_by(cards, &Adapter::driver, "nvidia") != nullptr;
  if (machine.os != Os::linux_gnu || any_bound || !machine.driver.nvml.answer.gpus.empty()) {
    cards.clear();
  }
  return cards;
}

std::string found(const Adapter& card) {
  return "found: " + describe(card) + (card.address.empty() ? "" : " at " + card.address);
}

std::string install_driver(const Machine& machine) {
  if (machine.os == Os::windows) {
    return "install the driver for this GPU from https://www.nvidia.com/drivers, then restart";
  }
  if (machine.container) return "install NVIDIA's driver on the host, then restart the host";
  if (text::contains(machine.os_name, "Ubuntu")) {
    return "run `sudo ubuntu-drivers install`, then restart";
  }
  if (text::contains(machine.os_name, "Debian")) {
    return "enable Debian's non-free components, run `sudo apt install linux-headers-amd64 "
           "nvidia-driver libcuda1`, then restart";
  }
  return "install your distribution's NVIDIA driver package, then restart";
}

bool has_sign_of_nvidia(const Machine& machine) {
  return machine.has_nvidia_gpu() || (machine.driver.has_device_files && !machine.wsl);
}

// A file tree shows no hardware. WSL shows no card on its bus, and Windows may list no adapter:
// there a driver that was not asked may well have a GPU.
bool gpu_is_absent(const Machine& machine) {
  if (!machine.root.empty()) return false;
  const Driver& driver = machine.driver;
  const bool bus_is_hidden = machine.wsl || (machine.os == Os::windows && machine.adapters.empty());
  const bool unasked = driver.cuda.path && !was_run(driver.cuda) && !is_stub(driver);
  return !has_sign_of_nvidia(machine) && reached_nothing(driver) && !(bus_is_hidden && unasked);
}

// CUDA reads the list up to its first invalid entry, so the first decides whether any is left.
// `gpu_count` is zero where it is not known.
bool hides_every_gpu(std::string_view value, std::size_t gpu_count) {
  const std::string_view first = text::trim(value.substr(0, value.find(',')), " \t+");
  if (first.starts_with("GPU-") || first.starts_with("MIG-")) return false;
  const auto index = text::to_integer(first.substr(0, first.find_first_not_of("0123456789")));
  return !index || (gpu_count > 0 && static_cast<std::size_t>(*index) >= gpu_count);
}

// Values that only the driver's refusal shows to be wrong: a UUID, or a GPU listed twice.
bool explains_refusal(const std::string& value, const Driver& driver) {
  if (driver.cuda.answer.status == cuda_status::invalid_device) {
    auto entries = text::split(value, ",");
    std::ranges::sort(entries);
    return std::ranges::adjacent_find(entries) != entries.end();
  }
  return driver.cuda.answer.status == cuda_status::no_device && !driver.nvml.answer.gpus.empty() &&
         (value.starts_with("GPU-") || value.starts_with("MIG-"));
}

const char* unset_visible_devices(Shell shell) {
  if (shell == Shell::cmd) return "set CUDA_VISIBLE_DEVICES=";
  return shell == Shell::posix ? "unset CUDA_VISIBLE_DEVICES"
                               : "Remove-Item Env:CUDA_VISIBLE_DEVICES";
}

}  // namespace

Cause held_by_another_driver(const Machine& machine) {
  for (const Adapter& card : cards_without_module(machine)) {
    if (card.driver.empty()) continue;
    const text::Strings evidence{found(card), "its kernel driver: " + card.driver};
    if (card.driver == "nouveau") {
      const bool installed = machine.driver.cuda.path && !is_stub(machine.driver);
      return Finding{
          .id = "driver-nouveau",
          .summary = "the NVIDIA GPU is run by nouveau, which has no CUDA",
          .evidence = evidence,
          .fix = installed ? "put `blacklist nouveau` in /etc/modprobe.d/blacklist-nouveau.conf, "
                             "rebuild the initramfs (`sudo update-initramfs -u` or `sudo dracut "
                             "--force`), then restart"
                           : install_driver(machine),
          .stops = {driver_check}};
    }
    return Finding{
        .id = "gpu-held-by-other-driver",
        .summary = fmt::format("the NVIDIA GPU is held by {}, not by NVIDIA's driver", card.driver),
        .evidence = evidence,
        .fix =
            "if it is passed to a virtual machine, work there; otherwise remove what binds it "
            "from /etc/modprobe.d and the kernel's command line, then restart",
        .stops = {driver_check}};
  }
  return std::nullopt;
}

Cause not_installed(const Machine& machine) {
  const Driver& driver = machine.driver;
  const auto cards = machine.os == Os::windows ? adapters_of(machine, Adapter::nvidia)
                                               : cards_without_module(machine);
  const bool has_library = driver.cuda.path && (!is_stub(driver) || shadowed_driver(driver));
  if (cards.empty() || has_library || driver.kernel_version || !driver.nvml.answer.gpus.empty()) {
    return std::nullopt;
  }
  return Finding{.id = "driver-not-installed",
                 .summary = "there is an NVIDIA GPU, but no NVIDIA driver",
                 .evidence = {found(cards.front()),
                              fmt::format("missing: {}, which comes with the driver and not with "
                                          "the CUDA toolkit or a Python package",
                                          cuda_library_name(machine))},
                 .fix = install_driver(machine),
                 .stops = {driver_check}};
}

Cause module_not_loaded(const Machine& machine) {
  const auto cards = cards_without_module(machine);
  if (cards.empty()) return std::nullopt;
  if (const auto& version = machine.driver.kernel_version) {
    return Finding{.id = "driver-rejects-gpu",
                   .summary = "NVIDIA's kernel module is loaded, but has not taken the GPU",
                   .evidence = {found(cards.front()), "kernel module: " + version->str()},
                   .fix =
                       "read why in `sudo dmesg | grep NVRM`; the usual reason is a driver "
                       "release that does not support this GPU",
                   .stops = {driver_check}};
  }
  // Starting CUDA loads the module where it can, so files alone do not prove a fault.
  return Finding{
      .id = "driver-not-loaded",
      .severity = was_run(machine.driver.cuda) ? Severity::error : Severity::warning,
      .summary = "NVIDIA's libraries are installed, but its kernel module is not loaded",
      .evidence = {found(cards.front()), "kernel: " + machine.kernel},
      .fix = fmt::format("run `sudo modprobe nvidia`{}. If the module is not found, reinstall the "
                         "driver with this kernel's headers; if its key is rejected, enrol the "
                         "key for Secure Boot",
                         machine.container ? " on the host" : ""),
      .stops = {driver_check}};
}

Cause other_vendor_only(const Machine& machine) {
  auto others = adapters_of(machine, amd);
  append(others, adapters_of(machine, intel));
  if (others.empty() || !gpu_is_absent(machine)) return std::nullopt;
  Finding finding{
      .id = "gpu-not-nvidia",
      .summary = fmt::format("this machine has {} graphics, and CUDA needs an NVIDIA GPU",
                             others.front().vendor_id == amd ? "AMD" : "Intel"),
      .fix =
          "use a CPU build, or the framework's build for that GPU (ROCm for AMD, XPU for "
          "Intel). If a laptop should have an NVIDIA GPU, switch it on in the firmware or the "
          "maker's power settings",
      .stops = {gpu_check}};
  for (const Adapter& adapter : others) finding.evidence.push_back(found(adapter));
  return finding;
}

Cause container_without_gpu(const Machine& machine) {
  const Driver& driver = machine.driver;
  if (machine.os != Os::linux_gnu || !machine.container || !machine.root.empty() ||
      driver.has_device_files || !reached_nothing(driver)) {
    return std::nullopt;
  }
  const auto cards = adapters_of(machine, Adapter::nvidia);
  return Finding{
      .id = "container-without-gpu",
      .summary = "this container was started without a GPU",
      .evidence = {fmt::format("missing: {}", machine.wsl ? "/dev/dxg" : "/dev/nvidia0"),
                   cards.empty() ? "whether the host has an NVIDIA GPU cannot be seen from here"
                                 : found(cards.front()) + ", on the host"},
      .fix =
          "install the NVIDIA Container Toolkit on the host, and start the container with "
          "`--gpus all` (Docker), `--device nvidia.com/gpu=all` (Podman) or a limit on "
          "nvidia.com/gpu (Kubernetes)",
      .stops = {gpu_check}};
}

Cause no_gpu(const Machine& machine) {
  if (!gpu_is_absent(machine)) return std::nullopt;
  return Finding{.id = "gpu-not-found",
                 .summary = "a GPU is expected, but no NVIDIA GPU was found",
                 .evidence = {machine.wsl ? "Windows offers WSL no NVIDIA GPU"
                                          : "no NVIDIA display device is on the PCI bus"},
                 .fix = machine.wsl
                            ? "install NVIDIA's driver in Windows, not in Linux; then run `wsl "
                              "--update` and `wsl --shutdown` there. CUDA needs WSL 2"
                            : "check that the card is seated, powered and enabled in the firmware; "
                              "give a virtual machine or a cloud instance a GPU",
                 .stops = {gpu_check}};
}

Cause hidden_by_variable(const Machine& machine) {
  const Driver& driver = machine.driver;
  const auto variable = machine.variables.find("CUDA_VISIBLE_DEVICES");
  if (variable == machine.variables.end()) return std::nullopt;
  const std::string& value = variable->second;
  const auto& status = driver.cuda.answer.status;
  const bool offers_none = status == cuda_status::no_device || status == cuda_status::success;
  // What an empty value does on Windows is left to the driver to say.
  const bool predictable = !status && (!value.empty() || machine.os != Os::windows);
  const std::size_t count = driver.nvml.answer.gpus.size();
  if (!((offers_none || predictable) && hides_every_gpu(value, count)) &&
      !explains_refusal(value, driver)) {
    return std::nullopt;
  }
  Finding finding{
      .id = "gpu-hidden",
      .summary = "CUDA_VISIBLE_DEVICES hides every GPU",
      .evidence = {"CUDA_VISIBLE_DEVICES=" + shell::quote(machine.shell, value)},
      .fix = fmt::format("run `{}`, or set it to a GPU's number, counting from 0. Under a job "
                         "scheduler, ask for a GPU instead",
                         unset_visible_devices(machine.shell)),
      .stops = {gpu_check}};
  if (count > 0) finding.evidence.push_back("NVML lists " + text::counted(count, "GPU"));
  return finding;
}

Cause device_files_forbidden(const Machine& machine) {
  const Driver& driver = machine.driver;
  const auto& files = driver.forbidden_device_files;
  // One forbidden card of several stops nothing, but these files serve all of them.
  const bool stops_all = std::ranges::any_of(files, [](const std::string& file) {
    return has(text::words("nvidiactl nvidia-uvm dxg"), path::filename(file));
  });
  const bool refused = was_run(driver.cuda) &&
                       (!files.empty() || driver.nvml.answer.status == nvml_status::no_permission);
  if (machine.os != Os::linux_gnu || (!stops_all && !refused)) return std::nullopt;
  const std::string file = files.empty() ? "/dev/nvidiactl" : files.front();
  Finding finding{
      .id = "gpu-not-permitted",
      .summary = "this user may not open the GPU's device files",
      .fix = fmt::format("join the group that `{}` shows, as in `sudo usermod -aG video $USER`, "
                         "and log in again",
                         shell::command(machine.shell, {"ls", "-l", file})),
      .stops = {gpu_check}};
  if (!files.empty()) finding.evidence.push_back("forbidden: " + text::join(files, ", "));
  return finding;
}

}  // namespace gpuvet::driver_causes
