#include "probes/machine/linux_machine.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "probes/machine/cgroup.h"

namespace gpuvet {
namespace {

ProcessLimits process_limits(const Host& host, const ContainerLimits& container) {
  const std::string table = host.read_or_empty("/proc/self/limits");
  const auto soft_limit = [&](std::string_view name) -> std::optional<std::uint64_t> {
    for (const auto line : text::lines(table)) {
      const auto columns =
          line.starts_with(name) ? text::words(line.substr(name.size())) : text::Strings{};
      const auto limit = columns.empty() ? std::nullopt : text::to_integer(columns.front());
      if (limit >= 0) return *limit;
    }
    return std::nullopt;
  };
  return {soft_limit("Max address space"), soft_limit("Max data size"), soft_limit("Max processes"),
          container.threads};
}

std::uint64_t kibibytes(const std::string& meminfo, std::string_view key) {
  const auto words = text::words(text::value_of(meminfo, key, ':').value_or(""));
  return words.empty() ? 0
                       : 1024 * static_cast<std::uint64_t>(text::to_integer(words[0]).value_or(0));
}

void read_resources(const Host& host, Machine& machine) {
  const std::string meminfo = host.read_or_empty("/proc/meminfo");
  Memory& memory = machine.memory;
  memory.total_bytes = kibibytes(meminfo, "MemTotal");
  memory.available_bytes =
      std::max(kibibytes(meminfo, "MemAvailable"), kibibytes(meminfo, "MemFree"));

  const ContainerLimits limits = read_container_limits(host);
  if (limits.memory_bytes && *limits.memory_bytes < memory.total_bytes) {
    memory.limit_bytes = limits.memory_bytes;
    memory.available_bytes = std::min(memory.available_bytes, *limits.free_bytes);
  }
  machine.limits = process_limits(host, limits);
  machine.cpu.quota_cores = limits.cores;
  if (limits.cores && *limits.cores < machine.cpu.usable_cores) {
    // Rounded down: a thread more than the quota has all of them paused in turn.
    machine.cpu.usable_cores = std::max(1, static_cast<int>(std::floor(*limits.cores)));
  }
}

// pci.ids has a line for each vendor, and below it an indented line for each device.
std::optional<std::string> listed_device_name(const Host& host, const Adapter& adapter) {
  for (const char* file : {"/usr/share/misc/pci.ids", "/usr/share/hwdata/pci.ids"}) {
    const auto list = host.map(file);
    const auto vendor = list ? list->bytes.find(fmt::format("\n{:04x}  ", adapter.vendor_id))
                             : std::string_view::npos;
    if (vendor == std::string_view::npos) continue;
    const std::string wanted = fmt::format("\t{:04x}  ", adapter.device_id);
    const auto lines = text::lines(list->bytes.substr(vendor + 1));
    for (std::size_t i = 1; i < lines.size() && lines[i].find_first_of("\t#") == 0; ++i) {
      if (lines[i].starts_with(wanted)) return std::string(lines[i].substr(wanted.size()));
    }
  }
  return std::nullopt;
}

std::string adapter_name(const Host& host, const Adapter& adapter) {
  const std::string information =
      host.read_or_empty("/proc/driver/nvidia/gpus/" + adapter.address + "/information");
  if (auto model = text::value_of(information, "Model", ':')) return *model;
  const std::map<int, std::string> vendors{
      {Adapter::nvidia, "NVIDIA "}, {0x1002, "AMD "}, {0x8086, "Intel "}};
  const auto vendor = vendors.find(adapter.vendor_id);
  return (vendor != vendors.end() ? vendor->second : "") +
         listed_device_name(host, adapter)
             .value_or(fmt::format("device {:04x}:{:04x}", adapter.vendor_id, adapter.device_id));
}

std::vector<Adapter> read_adapters(const Host& host) {
  constexpr int display_class = 0x03;
  std::vector<Adapter> adapters;
  for (const auto& device : host.matching("/sys/bus/pci/devices", "")) {
    const auto number = [&](const char* file) {
      return static_cast<int>(
          text::to_integer(host.read_or_empty(path::join(device, file)), 16).value_or(0));
    };
    if (number("class") >> 16 != display_class) continue;
    Adapter adapter{
        .vendor_id = number("vendor"),
        .device_id = number("device"),
        .address = path::filename(device),
        .driver = text::value_of(host.read_or_empty(path::join(device, "uevent")), "DRIVER", '=')
                      .value_or("")};
    adapter.name = adapter_name(host, adapter);
    adapters.push_back(std::move(adapter));
  }
  return adapters;
}

// The line reads "NVRM version: NVIDIA UNIX x86_64 Kernel Module  550.54.14  <date>", and its
// words differ for the open module.
std::optional<Version> kernel_module_version(const Host& host) {
  if (auto version = Version::parse(host.read_or_empty("/sys/module/nvidia/version")))
    return version;
  const auto line =
      text::value_of(host.read_or_empty("/proc/driver/nvidia/version"), "NVRM version", ':');
  for (const auto& word : text::words(line.value_or(""))) {
    if (auto version = Version::parse(word); version && text::contains(word, ".")) return version;
  }
  return std::nullopt;
}

void read_device_files(const Host& host, Machine& machine) {
  Driver& driver = machine.driver;
  driver.has_device_files = machine.wsl && host.exists("/dev/dxg");
  for (const auto& file : host.matching("/dev", "nvidia")) {
    const std::string rest = path::filename(file).substr(6);
    // Not nvidiactl: libcuda, run by root, makes that one even where there is no GPU.
    if (!machine.wsl && text::to_integer(rest)) driver.has_device_files = true;
    const bool needed = rest == "ctl" || rest == "-uvm" || text::to_integer(rest);
    if (needed && !host.can_write(file)) driver.forbidden_device_files.push_back(file);
  }
}

// A mouse has a battery too, and a full one may say that it discharges while on the mains.
bool runs_on_battery(const Host& host) {
  bool discharging = false;
  for (const auto& supply : host.matching("/sys/class/power_supply", "")) {
    const auto says = [&](const char* file, std::string_view value) {
      return text::trim(host.read_or_empty(path::join(supply, file))) == value;
    };
    if (says("scope", "Device")) continue;
    if (!says("type", "Battery") && says("online", "1")) return false;
    discharging = discharging || (says("type", "Battery") && says("status", "Discharging"));
  }
  return discharging;
}

}  // namespace

void probe_linux_machine(const Host& host, Machine& machine) {
  const auto name = text::value_of(host.read_or_empty("/etc/os-release"), "PRETTY_NAME", '=');
  machine.os_name = text::trim(name.value_or("Linux"), "\"'");
  machine.kernel = text::trim(host.read_or_empty("/proc/sys/kernel/osrelease"));
  machine.wsl = text::contains(text::lower(machine.kernel), "microsoft");
  machine.container = host.exists("/.dockerenv") || host.exists("/run/.containerenv") ||
                      host.exists("/.singularity.d") || host.variable("KUBERNETES_SERVICE_HOST");
  machine.on_battery = runs_on_battery(host);
  read_resources(host, machine);
  machine.adapters = read_adapters(host);
  machine.driver.kernel_version = kernel_module_version(host);
  read_device_files(host, machine);
}

}  // namespace gpuvet
