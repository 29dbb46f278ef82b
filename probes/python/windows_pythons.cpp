#include "probes/python/windows_pythons.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "platform/windows_system.h"
#include "probes/machine/windows_variables.h"

namespace gpuvet {
namespace {

using Pythons = std::vector<InstalledPython>;

text::Strings frameworks_below(const Host& host, const std::string& prefix) {
  text::Strings sites{path::join(prefix, "Lib")};
  if (const std::string base = store_user_base(host, prefix); !base.empty()) {
    append(sites, host.matching(base, "Python"));
  }
  text::Strings modules;
  for (const auto& site : sites) {
    for (const std::string module : {"torch", "paddle", "triton"}) {
      if (host.is_file(path::join(site, "site-packages/" + module + "/__init__.py"))) {
        add_once(modules, module);
      }
    }
  }
  return modules;
}

void add(const Host& host, const std::string& folder, Discovery discovery, Pythons& into,
         const std::string& program = "python.exe") {
  const std::string interpreter = path::normalize(path::join(folder, program));
  const auto is_it = [&](const InstalledPython& other) {
    return same_folder(other.interpreter, interpreter);
  };
  if (path::is_absolute(folder) && host.is_file(interpreter) && std::ranges::none_of(into, is_it)) {
    into.push_back({interpreter, discovery, frameworks_below(host, folder)});
  }
}

// PEP 514: Software\Python\<company>\<tag>\InstallPath. The Store's Pythons register there too.
void add_registered(const Host& host, const WindowsSystem& system, Pythons& into) {
  for (const std::string root : {R"(HKCU\Software\Python)", R"(HKLM\Software\Python)",
                                 R"(HKLM\Software\WOW6432Node\Python)"}) {
    for (const auto& company : system.registry_subkeys(root)) {
      const std::string key = text::join({root, company}, "\\");
      text::Strings tags = system.registry_subkeys(key);
      std::ranges::stable_sort(tags, std::greater{}, [](const std::string& tag) {
        return Version::parse(tag).value_or(Version{});
      });
      for (const auto& tag : tags) {
        const std::string install = text::join({key, tag, "InstallPath"}, "\\");
        const std::string folder = system.registry_value(install, "").value_or("");
        const bool from_store = text::contains(text::lower(folder), "\\windowsapps\\");
        add(host, folder, from_store ? Discovery::store : Discovery::registry, into,
            system.registry_value(install, "ExecutablePath").value_or("python.exe"));
      }
    }
  }
}

// A disk has no current user, so each one counts.
text::Strings home_folders(const Host& host) {
  if (const auto home = host.variable("USERPROFILE")) return {*home};
  return host.matching(R"(C:\Users)", "");
}

void add_conda(const Host& host, Pythons& into) {
  text::Strings parents = home_folders(host);
  text::Strings roots;
  for (const auto& home : parents) {
    const std::string list = host.read_or_empty(path::join(home, ".conda/environments.txt"));
    for (const auto line : text::lines(list)) roots.emplace_back(text::trim(line));
    roots.push_back(path::join(home, ".conda"));
  }
  append(parents, {program_data(host), R"(C:\)"});
  for (const auto& parent : parents) {
    for (const char* name : {"anaconda3", "miniconda3", "miniforge3", "mambaforge"}) {
      roots.push_back(path::join(parent, name));
    }
  }
  for (const auto& root : roots) {
    add(host, root, Discovery::conda, into);
    for (const auto& named : host.matching(path::join(root, "envs"), "")) {
      add(host, named, Discovery::conda, into);
    }
  }
}

void add_usual_folders(const Host& host, Pythons& into) {
  text::Strings parents{program_files(host), R"(C:\)"};
  for (const auto& home : home_folders(host)) {
    parents.push_back(path::join(home, "AppData/Local/Programs/Python"));
    // Those of python.org's install manager are named pythoncore-3.14-64.
    for (const auto& folder : host.matching(path::join(home, "AppData/Local/Python"), "pythoncore"))
      add(host, folder, Discovery::usual_folder, into);
  }
  for (const auto& parent : parents) {
    for (const auto& folder : host.matching(parent, "Python")) {
      add(host, folder, Discovery::usual_folder, into);
    }
  }
}

}  // namespace

std::vector<InstalledPython> installed_windows_pythons(const Host& host) {
  Pythons pythons;
  if (const WindowsSystem* system = host.windows_system()) add_registered(host, *system, pythons);
  add_conda(host, pythons);
  add_usual_folders(host, pythons);
  return pythons;
}

std::optional<InstalledPython> likeliest_windows_python(const Host& host) {
  if (host.os() != Os::windows) return std::nullopt;
  Pythons pythons = installed_windows_pythons(host);
  std::ranges::stable_partition(pythons, [](const auto& one) { return !one.modules.empty(); });
  return pythons.empty() ? std::nullopt : std::optional(pythons.front());
}

bool is_store_placeholder(const Host& host, const std::string& program) {
  return text::contains(host.link_target(program).value_or(""), "AppInstallerPythonRedirector");
}

// The folder is named <package>_<version>_x64__<publisher>. See CPython's PC/python_uwp.cpp.
std::string store_user_base(const Host& host, const std::string& base_prefix) {
  const text::Strings parts = text::split(path::filename(base_prefix), "_");
  const auto local = host.variable("LOCALAPPDATA");
  if (!local || parts.size() < 2 || !parts[0].starts_with("PythonSoftwareFoundation.Python"))
    return "";
  return path::join(*local,
                    "Packages/" + parts[0] + "_" + parts.back() + "/LocalCache/local-packages");
}

}  // namespace gpuvet
