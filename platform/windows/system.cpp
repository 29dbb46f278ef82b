#include "platform/windows/system.h"

#include "platform/windows/win32.h"
// After windows.h, which they need.
#include <fmt/core.h>
#include <setupapi.h>

#include <algorithm>
#include <array>
#include <memory>

#include "platform/processes/windows/process_tree.h"

namespace gpuvet {
namespace {

using Key = std::unique_ptr<std::remove_pointer_t<HKEY>, decltype(&::RegCloseKey)>;

Key open_key(const std::string& name) {
  constexpr std::size_t hive_length = std::string_view("HKLM\\").size();
  HKEY key = nullptr;
  if (name.size() > hive_length) {
    ::RegOpenKeyExW(name.starts_with("HKCU") ? HKEY_CURRENT_USER : HKEY_LOCAL_MACHINE,
                    to_wide(name.substr(hive_length)).c_str(), 0, KEY_READ, &key);
  }
  return {key, &::RegCloseKey};
}

// One string, or a list of them parted by NULs.
std::string as_lines(std::wstring_view strings) {
  std::string lines = to_utf8(strings);
  std::ranges::replace(lines, '\0', '\n');
  return std::string(text::trim(lines, "\n"));
}

class BusDevice {
 public:
  BusDevice(HDEVINFO set, const SP_DEVINFO_DATA& data) : set_(set), data_(data) {}

  std::string strings(DWORD property) {
    std::array<wchar_t, 2048> buffer{};
    read(property, buffer.data(), sizeof buffer);
    return as_lines({buffer.data(), buffer.size()});
  }

  std::string address() {
    DWORD bus = 0;
    DWORD slot = 0;
    if (!read(SPDRP_BUSNUMBER, &bus, sizeof bus) || !read(SPDRP_ADDRESS, &slot, sizeof slot)) {
      return "";
    }
    return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", bus >> 8, bus & 0xff, slot >> 16,
                       slot & 0xffff);
  }

 private:
  bool read(DWORD property, void* into, DWORD size) {
    return ::SetupDiGetDeviceRegistryPropertyW(set_, &data_, property, nullptr,
                                               static_cast<BYTE*>(into), size, nullptr) != 0;
  }

  HDEVINFO set_;
  SP_DEVINFO_DATA data_;
};

class RunningWindows final : public WindowsSystem {
 public:
  std::optional<std::string> registry_value(const std::string& key,
                                            const std::string& name) const override {
    const Key opened = open_key(key);
    const std::wstring wide = to_wide(name);
    DWORD type = 0;
    DWORD size = 0;
    const auto query = [&](void* into) {
      return ::RegQueryValueExW(opened.get(), wide.c_str(), nullptr, &type,
                                static_cast<BYTE*>(into), &size) == ERROR_SUCCESS;
    };
    if (!opened || !query(nullptr)) return std::nullopt;
    if (DWORD number = 0; type == REG_DWORD && size == sizeof number && query(&number)) {
      return std::to_string(number);
    }
    std::wstring value(size / sizeof(wchar_t) + 1, L'\0');
    const bool is_text = type == REG_SZ || type == REG_EXPAND_SZ || type == REG_MULTI_SZ;
    if (!is_text || !query(value.data())) return std::nullopt;
    return type == REG_MULTI_SZ ? as_lines(value) : to_utf8(value.substr(0, value.find(L'\0')));
  }

  text::Strings registry_subkeys(const std::string& key) const override {
    text::Strings names;
    const Key opened = open_key(key);
    std::array<wchar_t, 256> name{};
    for (DWORD index = 0; opened && ::RegEnumKeyW(opened.get(), index, name.data(),
                                                  static_cast<DWORD>(name.size())) == ERROR_SUCCESS;
         ++index) {
      names.push_back(to_utf8(name.data()));
    }
    return names;
  }

  // By bus and not by class: a card without a driver has no class.
  std::vector<PciDevice> pci_devices() const override {
    std::vector<PciDevice> devices;
    HDEVINFO set =
        ::SetupDiGetClassDevsW(nullptr, L"PCI", nullptr, DIGCF_ALLCLASSES | DIGCF_PRESENT);
    if (set == INVALID_HANDLE_VALUE) return devices;
    SP_DEVINFO_DATA data{.cbSize = sizeof data};
    for (DWORD index = 0; ::SetupDiEnumDeviceInfo(set, index, &data) != 0; ++index) {
      BusDevice device(set, data);
      const std::string ids =
          device.strings(SPDRP_HARDWAREID) + "\n" + device.strings(SPDRP_COMPATIBLEIDS);
      devices.push_back({.name = device.strings(SPDRP_DEVICEDESC),
                         .ids = text::split(ids, "\n"),
                         .service = device.strings(SPDRP_SERVICE),
                         .address = device.address()});
    }
    ::SetupDiDestroyDeviceInfoList(set);
    return devices;
  }

  SystemStatus status() const override {
    MEMORYSTATUSEX memory{.dwLength = sizeof memory};
    ::GlobalMemoryStatusEx(&memory);
    SYSTEM_POWER_STATUS power{};
    const bool knows_power = ::GetSystemPowerStatus(&power) != 0;
    // SystemStatusFlag, which older headers call Reserved1.
    const BYTE saver = reinterpret_cast<const BYTE*>(&power)[3];
    return {
        .memory_bytes = memory.ullTotalPhys,
        .available_memory_bytes = memory.ullAvailPhys,
        .commit_limit_bytes = memory.ullTotalPageFile,
        .commit_available_bytes = memory.ullAvailPageFile,
        .on_battery = knows_power && power.ACLineStatus == 0,
        .battery_saver = knows_power && saver == 1,
        .wine = ::GetProcAddress(::GetModuleHandleW(L"ntdll.dll"), "wine_get_version") != nullptr,
        .code_page = static_cast<int>(::GetACP())};
  }

  std::string from_code_page(std::string_view bytes) const override {
    return to_utf8(to_wide(bytes, CP_ACP));
  }

  text::Strings ancestor_programs() const override {
    auto processes = list_processes();
    text::Strings names;
    // A parent that has ended may have left its id to a later process.
    for (auto child = processes.extract(::GetCurrentProcessId()); child;) {
      auto parent = processes.extract(child.mapped().parent);
      if (!parent || parent.mapped().started > child.mapped().started) break;
      names.push_back(parent.mapped().name);
      child = std::move(parent);
    }
    return names;
  }
};

}  // namespace

const WindowsSystem& running_windows() {
  static const RunningWindows system;
  return system;
}

}  // namespace gpuvet
