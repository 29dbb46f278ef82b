#include "diagnosis/rules/driver/hardware_causes.h"

#include <algorithm>
#include <set>

#include "catalog/fact_words.h"
#include "core/base/path.h"
#include "core/base/shell.h"
#include "core/facts/vendor_status.h"
#include "core/facts/visible_devices.h"
#include "diagnosis/evidence.h"
#include "diagnosis/rules/driver/driver_signs.h"

namespace gpuvet::driver_causes {
namespace {

constexpr int amd = 0x1002;
constexpr int intel = 0x8086;

// The NVIDIA cards of a Linux machine, if NVIDIA's module has none of them.
std::vector<Adapter> cards_without_module(const Machine& machine) {
  auto cards = adapters_of(machine, Adapter::nvidia);
  const bool any_bound = find_by(cards, &Adapter::driver, "nvidia") != nullptr;
  if (machine.os != Os::linux_gnu || any_bound || !machine.driver.nvml.answer.gpus.empty())
    cards.clear();
  return cards;
}

Words card_line(const Adapter& adapter) {
  const Words card = adapter_name(adapter);
  return evidence::found(
      adapter.address.empty()
          ? card
          : say("driver.card-at", {{"card", card}, {"address", adapter.address}}));
}

Words then_restart() { return say("driver.then-restart"); }

Remedy install_driver(const Machine& machine) {
  if (machine.os == Os::windows) return say("driver-not-installed.fix-windows");
  if (machine.container) return say("driver-not-installed.fix-container");
  if (text::contains(machine.os_name, "Ubuntu")) {
    return run(say("driver-not-installed.fix-ubuntu"), "sudo ubuntu-drivers install")
        .then(then_restart());
  }
  if (text::contains(machine.os_name, "Debian")) {
    return run(say("driver-not-installed.fix-debian"),
               "sudo apt install linux-headers-amd64 nvidia-driver libcuda1")
        .then(then_restart());
  }
  return say("driver-not-installed.fix");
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
    const auto entries = text::split(value, ",");
    return std::set(entries.begin(), entries.end()).size() < entries.size();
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

std::optional<Claim> held_by_another_driver(const Machine& machine) {
  for (const Adapter& card : cards_without_module(machine)) {
    if (card.driver.empty()) continue;
    const Lines lines{card_line(card), say("driver.bound-to", {{"module", card.driver}})};
    if (card.driver != "nouveau") {
      return Claim{Code::gpu_held_by_other_driver,
                   say("gpu-held-by-other-driver.summary", {{"module", card.driver}}), lines,
                   say("gpu-held-by-other-driver.fix")};
    }
    const bool installed = machine.driver.cuda.path && !is_stub(machine.driver);
    return Claim{Code::driver_nouveau, say("driver-nouveau.summary"), lines,
                 installed ? say("driver-nouveau.fix") : install_driver(machine)};
  }
  return std::nullopt;
}

std::optional<Claim> not_installed(const Machine& machine) {
  const Driver& driver = machine.driver;
  const auto cards = machine.os == Os::windows ? adapters_of(machine, Adapter::nvidia)
                                               : cards_without_module(machine);
  const bool has_library = driver.cuda.path && (!is_stub(driver) || shadowed_driver(driver));
  if (cards.empty() || has_library || driver.kernel_version || !driver.nvml.answer.gpus.empty())
    return std::nullopt;
  return Claim{
      .code = Code::driver_not_installed,
      .summary = say("driver-not-installed.summary"),
      .evidence = {card_line(cards.front()),
                   say("driver-not-installed.missing", {{"library", cuda_library_name(machine)}})},
      .remedy = install_driver(machine)};
}

std::optional<Claim> module_not_loaded(const Machine& machine) {
  const auto cards = cards_without_module(machine);
  if (cards.empty()) return std::nullopt;
  if (const auto& version = machine.driver.kernel_version) {
    return Claim{.code = Code::driver_rejects_gpu,
                 .summary = say("driver-rejects-gpu.summary"),
                 .evidence = {card_line(cards.front()),
                              say("driver.module-release", {{"release", *version}})},
                 .remedy = run(say("driver-rejects-gpu.fix"), "sudo dmesg | grep NVRM"),
                 .depth = Depth::suspicion};
  }
  return Claim{.code = Code::driver_not_loaded,
               .summary = say("driver-not-loaded.summary"),
               .evidence = {card_line(cards.front()),
                            say("driver-not-loaded.kernel", {{"release", machine.kernel}})},
               .remedy = run(machine.container ? say("driver-not-loaded.fix-container")
                                               : say("driver-not-loaded.fix"),
                             "sudo modprobe nvidia")
                             .then(say("driver-not-loaded.fix-if-refused")),
               // Starting CUDA loads the module where it can, so files alone do not prove a fault.
               .severity = was_run(machine.driver.cuda) ? Severity::error : Severity::warning,
               .depth = Depth::suspicion};
}

std::optional<Claim> other_vendor_only(const Machine& machine) {
  auto others = adapters_of(machine, amd);
  append(others, adapters_of(machine, intel));
  if (others.empty() || !gpu_is_absent(machine)) return std::nullopt;
  const char* maker = others.front().vendor_id == amd ? "AMD" : "Intel";
  Claim claim{.code = Code::gpu_not_nvidia,
              .summary = say("gpu-not-nvidia.summary", {{"maker", maker}}),
              .remedy = say("gpu-not-nvidia.fix")};
  for (const Adapter& adapter : others) claim.evidence.push_back(card_line(adapter));
  return claim;
}

std::optional<Claim> container_without_gpu(const Machine& machine) {
  const Driver& driver = machine.driver;
  if (machine.os != Os::linux_gnu || !machine.container || !machine.root.empty() ||
      driver.has_device_files || !reached_nothing(driver)) {
    return std::nullopt;
  }
  const auto cards = adapters_of(machine, Adapter::nvidia);
  const char* file = machine.wsl ? "/dev/dxg" : "/dev/nvidia0";
  return Claim{.code = Code::container_without_gpu,
               .summary = say("container-without-gpu.summary"),
               .evidence = {say("container-without-gpu.missing", {{"file", file}}),
                            cards.empty() ? say("container-without-gpu.host-unseen")
                                          : say("container-without-gpu.on-host",
                                                {{"card", card_line(cards.front())}})},
               .remedy = say("container-without-gpu.fix")};
}

std::optional<Claim> no_gpu(const Machine& machine) {
  if (!gpu_is_absent(machine)) return std::nullopt;
  return Claim{
      .code = Code::gpu_not_found,
      .summary = say("gpu-not-found.summary"),
      .evidence = {machine.wsl ? say("gpu-not-found.not-in-wsl") : say("gpu-not-found.not-on-bus")},
      .remedy = machine.wsl ? say("gpu-not-found.fix-wsl") : say("gpu-not-found.fix")};
}

std::optional<Claim> hidden_by_variable(const Machine& machine) {
  const Driver& driver = machine.driver;
  const auto variable = machine.variables.find(visible_devices_variable);
  if (variable == machine.variables.end()) return std::nullopt;
  const std::string& value = variable->second;
  const auto& status = driver.cuda.answer.status;
  const bool offers_none = status == cuda_status::no_device || status == cuda_status::success;
  // What an empty value does on Windows is left to the driver to say.
  const bool predictable = !status && (!value.empty() || machine.os != Os::windows);
  const std::size_t count = driver.nvml.answer.gpus.size();
  if (!((offers_none || predictable) && hides_every_gpu(value, count)) &&
      !explains_refusal(value, driver))
    return std::nullopt;
  return Claim{.code = Code::gpu_hidden,
               .summary = say("gpu-hidden.summary"),
               .evidence = {variable->first + "=" + shell::quote(machine.shell, value),
                            count > 0 ? say("gpu-hidden.listed", {{"count", count}}) : Words()},
               .remedy = run(say("gpu-hidden.fix"), unset_visible_devices(machine.shell))
                             .or_else(say("gpu-hidden.fix-number"))};
}

std::optional<Claim> device_files_forbidden(const Machine& machine) {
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
  return Claim{
      .code = Code::gpu_not_permitted,
      .summary = say("gpu-not-permitted.summary"),
      .evidence = {files.empty() ? Words()
                                 : say("gpu-not-permitted.forbidden",
                                       {{"files", list_of(Joint::comma, files)}})},
      .remedy = run(say("gpu-not-permitted.fix"), shell::command(machine.shell, {"ls", "-l", file}))
                    .then(say("gpu-not-permitted.fix-join"))};
}

}  // namespace gpuvet::driver_causes
