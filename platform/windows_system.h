#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/text.h"

namespace gpuvet {

struct PciDevice {
  std::string name;
  text::Strings ids;    // Hardware and compatible ids: PCI\VEN_10DE&DEV_2504, PCI\CC_0300.
  std::string service;  // Its driver, such as "nvlddmkm"; empty if it has none.
  std::string address;
};

struct SystemStatus {
  std::uint64_t memory_bytes = 0;
  std::uint64_t available_memory_bytes = 0;
  std::uint64_t commit_limit_bytes = 0;
  std::uint64_t commit_available_bytes = 0;
  bool on_battery = false;
  bool battery_saver = false;
  bool wine = false;
  int code_page = 0;
};

// What only a running Windows can say. Tests replace it, on either system.
class WindowsSystem {
 public:
  virtual ~WindowsSystem() = default;

  // A key starts with HKLM or HKCU, and "" names its default value. A number is given in decimal,
  // a list as lines, and %VARIABLES% as they are written.
  virtual std::optional<std::string> registry_value(const std::string& key,
                                                    const std::string& name) const = 0;
  virtual text::Strings registry_subkeys(const std::string& key) const = 0;
  // Those that are present, with or without a driver.
  virtual std::vector<PciDevice> pci_devices() const = 0;
  virtual SystemStatus status() const = 0;
  // UTF-8 for text in the system's code page, such as 936.
  virtual std::string from_code_page(std::string_view bytes) const = 0;
  // The file names of the program that started this one, of the one that started that, and so on.
  virtual text::Strings ancestor_programs() const = 0;
};

}  // namespace gpuvet
