#pragma once

#include <map>
#include <string>

#include "core/base/lists.h"
#include "platform/windows_system.h"
#include "tests/support/fake_host.h"
#include "tests/support/pe_builder.h"

namespace gpuvet {

// A running Windows in memory, with a bare System32.
class FakeWindows : public FakeHost, public WindowsSystem {
 public:
  FakeWindows() : FakeHost(Os::windows) {
    set("SystemRoot", R"(C:\Windows)");
    set("ProgramFiles", R"(C:\Program Files)");
    add(R"(C:\Windows\System32\kernel32.dll)", Pe().exports({"Sleep"}));
  }

  std::map<std::string, std::map<std::string, std::string>> registry;
  std::vector<PciDevice> devices;
  SystemStatus state;
  text::Strings ancestors;

  const WindowsSystem* windows_system() const override { return this; }
  std::optional<std::string> registry_value(const std::string& key,
                                            const std::string& name) const override {
    if (!registry.contains(key) || !registry.at(key).contains(name)) return std::nullopt;
    return registry.at(key).at(name);
  }
  text::Strings registry_subkeys(const std::string& key) const override {
    text::Strings names;
    for (const auto& [below, values] : registry) {
      if (!below.starts_with(key + "\\")) continue;
      add_once(names, text::split(below.substr(key.size() + 1), "\\").front());
    }
    return names;
  }
  std::vector<PciDevice> pci_devices() const override { return devices; }
  SystemStatus status() const override { return state; }
  // It knows one word of code page 936.
  std::string from_code_page(std::string_view bytes) const override {
    return text::replace_all(bytes, "\xc9\xee\xb6\xc8", "深度");
  }
  text::Strings ancestor_programs() const override { return ancestors; }
};

}  // namespace gpuvet
