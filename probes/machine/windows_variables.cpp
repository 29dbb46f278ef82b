#include "probes/machine/windows_variables.h"

#include <algorithm>

#include "core/base/path.h"
#include "platform/windows_system.h"

namespace gpuvet {
namespace {

constexpr const char* machine_key =
    R"(HKLM\SYSTEM\CurrentControlSet\Control\Session Manager\Environment)";
constexpr const char* user_key = R"(HKCU\Environment)";

std::optional<std::string> unexpanded(const Host& host, const std::string& name) {
  const WindowsSystem* system = host.windows_system();
  if (system == nullptr) return std::nullopt;
  const auto own = system->registry_value(user_key, name);
  return own ? own : system->registry_value(machine_key, name);
}

// A name that is not set stays as it is written, as it does on Windows.
std::string expanded(const Host& host, const std::string& value) {
  const text::Strings pieces = text::split(value, "%");
  std::string result;
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    const std::string& piece = pieces[index];
    if (index % 2 == 0) {
      result += piece;
    } else if (index + 1 == pieces.size()) {
      result += "%" + piece;
    } else if (const auto saved = unexpanded(host, piece); saved && !text::contains(*saved, "%")) {
      result += *saved;
    } else {
      result += host.variable(piece).value_or("%" + piece + "%");
    }
  }
  return result;
}

}  // namespace

std::string windows_folder(const Host& host) {
  return host.variable("SystemRoot").value_or(R"(C:\Windows)");
}

std::string program_files(const Host& host) {
  return host.variable("ProgramFiles").value_or(R"(C:\Program Files)");
}

std::string program_data(const Host& host) {
  return host.variable("ProgramData").value_or(R"(C:\ProgramData)");
}

std::string toolkits_folder(const Host& host) {
  return path::join(program_files(host), "NVIDIA GPU Computing Toolkit/CUDA");
}

bool same_folder(const std::string& first, const std::string& second) {
  return text::lower(path::normalize(first)) == text::lower(path::normalize(second));
}

std::optional<std::string> saved_variable(const Host& host, const std::string& name) {
  const auto value = unexpanded(host, name);
  return value ? std::optional(expanded(host, *value)) : std::nullopt;
}

text::Strings folders_new_to_path(const Host& host) {
  const WindowsSystem* system = host.windows_system();
  if (system == nullptr) return {};
  text::Strings known = host.folders_in("PATH");
  text::Strings added;
  for (const char* key : {machine_key, user_key}) {
    const std::string saved = expanded(host, system->registry_value(key, "Path").value_or(""));
    for (const auto& entry : text::split(saved, ";")) {
      const std::string folder(text::trim(entry, "\""));
      const auto is_it = [&](const std::string& other) { return same_folder(other, folder); };
      if (!path::is_absolute(folder) || std::ranges::any_of(known, is_it)) continue;
      known.push_back(folder);
      if (host.is_folder(folder)) added.push_back(path::normalize(folder));
    }
  }
  return added;
}

std::string without_stray_quote(const Host& host, std::string argument) {
  if (host.os() != Os::windows || !argument.ends_with('"')) return argument;
  argument.pop_back();
  if (argument.ends_with(':')) argument += '\\';
  return argument;
}

}  // namespace gpuvet
