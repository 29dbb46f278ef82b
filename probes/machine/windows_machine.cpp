#include "probes/machine/windows_machine.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/json.h"
#include "core/base/path.h"
#include "platform/windows_system.h"
#include "probes/binary/pe.h"
#include "probes/machine/windows_variables.h"
#include "probes/python/windows_pythons.h"

namespace gpuvet {
namespace {

void name_system(const WindowsSystem& system, Machine& machine) {
  const auto value = [&](const char* name) {
    return system.registry_value(R"(HKLM\SOFTWARE\Microsoft\Windows NT\CurrentVersion)", name);
  };
  const std::string build = value("CurrentBuildNumber").value_or("");
  std::string name = value("ProductName").value_or("Windows");
  // Windows 11 still calls itself 10 here.
  constexpr int first_build_of_11 = 22000;
  if (text::to_integer(build).value_or(0) >= first_build_of_11) {
    name = text::replace_all(name, "Windows 10", "Windows 11");
  }
  if (const auto release = value("DisplayVersion")) name += " " + *release;
  machine.os_name = name + (machine.windows->wine ? " (Wine)" : "");
  if (!build.empty())
    machine.kernel = fmt::format("build {}.{}", build, value("UBR").value_or("0"));
}

// With no shell above it, as after a double-click, cmd is the one that every Windows has.
Shell nearest_shell(const text::Strings& ancestors) {
  for (const auto& ancestor : ancestors) {
    const std::string name = text::lower(ancestor);
    if (name == "cmd.exe") return Shell::cmd;
    if (name.starts_with("powershell") || name == "pwsh.exe") return Shell::powershell;
    if (name == "bash.exe" || name == "sh.exe" || name == "zsh.exe") return Shell::posix;
  }
  return Shell::cmd;
}

int hex_after(const std::string& ids, std::string_view label) {
  const auto found = ids.find(label);
  if (found == std::string::npos) return 0;
  return static_cast<int>(text::to_integer(ids.substr(found + label.size(), 4), 16).value_or(0));
}

std::vector<Adapter> display_adapters(const WindowsSystem& system) {
  constexpr int display_class = 3;
  std::vector<Adapter> adapters;
  for (const PciDevice& device : system.pci_devices()) {
    const std::string ids = text::lower(text::join(device.ids, " "));
    if (hex_after(ids, "cc_") >> 8 != display_class) continue;
    adapters.push_back({.vendor_id = hex_after(ids, "ven_"),
                        .device_id = hex_after(ids, "dev_"),
                        .name = device.name,
                        .address = device.address,
                        .driver = device.service});
  }
  return adapters;
}

// Each line is "C:\pagefile.sys <first MiB> <largest MiB>"; without sizes, or with zeros, Windows
// manages the file.
PagingFile paging_file(const WindowsSystem& system) {
  const auto files = system.registry_value(
      R"(HKLM\SYSTEM\CurrentControlSet\Control\Session Manager\Memory Management)", "PagingFiles");
  if (!files) return PagingFile::unknown;
  PagingFile kind = PagingFile::none;
  for (const auto line : text::lines(*files)) {
    const text::Strings words = text::words(line);
    if (words.empty()) continue;
    if (text::to_integer(words.back()).value_or(0) == 0) return PagingFile::automatic;
    kind = PagingFile::fixed;
  }
  return kind;
}

std::optional<Version> vc_runtime(const Host& host) {
  const auto file = PeFile::open(host, path::join(windows_folder(host), "System32/msvcp140.dll"));
  return file && !file->is_from_wine() ? file->file_version() : std::nullopt;
}

// The installer's own list, which vswhere also reads.
std::vector<VisualStudio> visual_studios(const Host& host) {
  const std::string instances =
      path::join(program_data(host), "Microsoft/VisualStudio/Packages/_Instances");
  std::vector<VisualStudio> found;
  for (const auto& instance : host.matching(instances, "")) {
    const auto state = json::parse(host.read_or_empty(path::join(instance, "state.json")));
    const json::Value* folder = state ? state->find("installationPath") : nullptr;
    if (folder == nullptr || !host.is_folder(folder->string)) continue;
    VisualStudio studio{folder->string};
    if (const json::Value* version = state->find("installationVersion")) {
      studio.version = Version::parse(version->string);
    }
    for (const auto& toolset : host.list(path::join(studio.path, "VC/Tools/MSVC"))) {
      studio.compiler = std::max(studio.compiler, Version::parse(toolset));
    }
    found.push_back(std::move(studio));
  }
  return found;
}

void probe_running(const Host& host, const WindowsSystem& system, Machine& machine) {
  const SystemStatus status = system.status();
  WindowsFacts& facts = *machine.windows;
  facts.wine = status.wine;
  facts.code_page = status.code_page;
  facts.paging_file = paging_file(system);
  facts.commit_limit_bytes = status.commit_limit_bytes;
  facts.commit_available_bytes = status.commit_available_bytes;
  machine.on_battery = facts.on_battery = status.on_battery;
  facts.battery_saver = status.battery_saver;
  facts.new_path_folders = folders_new_to_path(host);
  const auto cuda_path = saved_variable(host, "CUDA_PATH");
  if (cuda_path && !same_folder(*cuda_path, host.variable("CUDA_PATH").value_or(""))) {
    facts.new_cuda_path = cuda_path;
  }
  name_system(system, machine);
  machine.memory = {status.memory_bytes, status.available_memory_bytes};
  machine.adapters = display_adapters(system);
}

}  // namespace

Shell users_shell(const Host& host) {
  if (host.os() != Os::windows) return Shell::posix;
  const WindowsSystem* system = host.windows_system();
  return nearest_shell(system != nullptr ? system->ancestor_programs() : text::Strings{});
}

void probe_windows_machine(const Host& host, Machine& machine) {
  machine.os = Os::windows;
  machine.os_name = "Windows";
  machine.shell = users_shell(host);
  machine.windows = {.vc_runtime = vc_runtime(host),
                     .visual_studios = visual_studios(host),
                     .pythons = installed_windows_pythons(host)};
  if (const WindowsSystem* system = host.windows_system()) probe_running(host, *system, machine);
}

}  // namespace gpuvet
