#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/facts/machine.h"
#include "platform/host.h"

namespace gpuvet {

// The Pythons that are installed on a Windows machine, whether or not they are on PATH: from the
// registry, the Microsoft Store, conda, and the installers' usual folders.
std::vector<InstalledPython> installed_windows_pythons(const Host& host);
// The first of them that has a framework, or else the first. Nothing on another system.
std::optional<InstalledPython> likeliest_windows_python(const Host& host);

// The python.exe that Windows puts on PATH, and that only opens the Store.
bool is_store_placeholder(const Host& host, const std::string& program);
// Where a Python from the Store keeps the user's packages; empty for any other.
std::string store_user_base(const Host& host, const std::string& base_prefix);

}  // namespace gpuvet
