#include "probes/python/search_path.h"

#include <fmt/core.h>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/base/unicode.h"
#include "platform/windows_system.h"
#include "probes/python/windows_pythons.h"

namespace gpuvet {
namespace {

class PathBuilder {
 public:
  explicit PathBuilder(const Host& host) : host_(host) {}

  void add(const std::string& folder, FolderSource source, const std::string& pth_file = "") {
    const std::string absolute = host_.absolute(folder);
    if (find_by(folders_, &SearchFolder::path, absolute) == nullptr) {
      folders_.push_back({absolute, source, pth_file});
    }
  }

  void add_site(const std::string& folder, FolderSource source) {
    if (!host_.is_folder(folder)) return;
    add(folder, source);
    for (const auto& file : host_.matching(folder, "", ".pth")) {
      if (!path::filename(file).starts_with('.')) add_listed(folder, file);
    }
  }

  std::vector<SearchFolder> folders() const { return folders_; }

 private:
  void add_listed(const std::string& site, const std::string& file) {
    std::string content = host_.read_or_empty(file);
    // Python reads these in the code page; newer ones try UTF-8 first.
    const WindowsSystem* windows = host_.windows_system();
    if (windows != nullptr && !text::is_utf8(content)) content = windows->from_code_page(content);
    for (const auto line : text::lines(content)) {
      if (text::trim(line).empty() || line.starts_with('#') || line.starts_with("import ") ||
          line.starts_with("import\t")) {
        continue;
      }
      std::string listed = path::join(site, line.substr(0, line.find_last_not_of(" \t") + 1));
      // A Windows environment that is read on Linux.
      if (!host_.exists(listed)) listed = text::replace_all(listed, "\\", "/");
      if (host_.exists(listed)) add(listed, FolderSource::pth_file, path::filename(file));
    }
  }

  const Host& host_;
  std::vector<SearchFolder> folders_;
};

// Debian and Fedora patch site.py to move the system's packages, so the file itself is asked.
text::Strings site_folders(const Host& host, const PythonEnvironment& python,
                           const std::string& standard_library, const std::string& prefix) {
  if (python.os == Os::windows) return {prefix, path::join(prefix, "Lib/site-packages")};
  const std::string site_module = host.read_or_empty(path::join(standard_library, "site.py"));
  const std::string versioned = path::filename(standard_library);
  const bool in_venv = python.prefix != python.base_prefix;
  text::Strings libs{path::filename(path::parent(standard_library))};
  add_once(libs, "lib");

  text::Strings relative;
  const auto add_for_each_lib = [&](const std::string& before, const std::string& last) {
    for (const auto& lib : libs) {
      relative.push_back(fmt::format("{}{}/{}/{}", before, lib, versioned, last));
    }
  };
  if (text::contains(site_module, "dist-packages")) {
    if (in_venv) relative.push_back("lib/" + versioned + "/site-packages");
    append(relative, {"local/lib/" + versioned + "/dist-packages", "lib/python3/dist-packages"});
    add_for_each_lib("", "dist-packages");
  } else {
    if (text::contains(site_module, "RPM_BUILD_ROOT")) add_for_each_lib("local/", "site-packages");
    add_for_each_lib("", "site-packages");
  }
  for (auto& folder : relative) folder = path::join(prefix, folder);
  return relative;
}

std::string user_site(const Host& host, const PythonEnvironment& python,
                      const std::string& standard_library) {
  const bool windows = python.os == Os::windows;
  std::string base = host.variable("PYTHONUSERBASE").value_or("");
  if (base.empty() && windows) base = store_user_base(host, python.base_prefix);
  const std::string home = host.variable(windows ? "APPDATA" : "HOME").value_or("");
  if (base.empty() && !home.empty()) base = path::join(home, windows ? "Python" : ".local");
  if (base.empty() || !host.variable("PYTHONNOUSERSITE").value_or("").empty()) return "";
  return path::join(base, windows ? fmt::format("Python3{}/site-packages", python.version.minor())
                                  : "lib/" + path::filename(standard_library) + "/site-packages");
}

// An embedded Python's ._pth file replaces the usual path. See CPython's Modules/getpath.py.
std::optional<std::string> find_path_file(const Host& host, const PythonEnvironment& python) {
  if (python.os != Os::windows) return std::nullopt;
  const std::string dll =
      fmt::format("python3{}{}.dll", python.version.minor(), python.free_threaded ? "t" : "");
  for (const auto& binary :
       {path::join(python.base_prefix, dll), python.interpreter, python.base_interpreter}) {
    std::string file = binary.substr(0, binary.rfind('.')) + "._pth";
    if (host.is_file(file)) return file;
  }
  return std::nullopt;
}

// Returns whether the file asks for the site module.
bool add_path_file(const std::string& file, std::string_view content, PathBuilder& builder) {
  bool imports_site = false;
  for (const auto whole : text::lines(content)) {
    const auto line = text::trim(whole.substr(0, whole.find('#')));
    imports_site = imports_site || line == "import site";
    if (line.empty() || line.starts_with("import ")) continue;
    const bool keeps_form = path::is_windows(line) || path::is_windows(file);
    builder.add(path::join(path::parent(file),
                           keeps_form ? std::string(line) : text::replace_all(line, "\\", "/")),
                FolderSource::pth_file, path::filename(file));
  }
  return imports_site;
}

void add_standard_library(const PythonEnvironment& python, const std::string& standard_library,
                          PathBuilder& builder) {
  const bool windows = python.os == Os::windows;
  const std::string zip =
      fmt::format("python3{}{}.zip", python.version.minor(), python.free_threaded ? "t" : "");
  builder.add(path::join(path::parent(standard_library), zip), FolderSource::standard_library);
  if (windows) builder.add(path::join(python.base_prefix, "DLLs"), FolderSource::standard_library);
  builder.add(standard_library, FolderSource::standard_library);
  builder.add(windows ? python.base_prefix : path::join(standard_library, "lib-dynload"),
              FolderSource::standard_library);
}

}  // namespace

std::vector<SearchFolder> search_path(const Host& host, const PythonEnvironment& python,
                                      const std::string& standard_library, bool with_base_sites) {
  PathBuilder builder(host);
  const auto path_file = find_path_file(host, python);
  if (const auto listed = host.variable("PYTHONPATH"); !path_file && listed && !listed->empty()) {
    for (const auto& folder : text::split(*listed, host.os() == Os::windows ? ";" : ":")) {
      builder.add(folder, FolderSource::pythonpath);
    }
  }
  const std::string content = path_file ? host.read_or_empty(*path_file) : "";
  if (!path_file || content.empty()) {
    add_standard_library(python, standard_library, builder);
  } else if (!add_path_file(*path_file, content, builder)) {
    return builder.folders();
  }

  const auto add_sites = [&](const std::string& prefix) {
    for (const auto& folder : site_folders(host, python, standard_library, prefix)) {
      builder.add_site(folder, FolderSource::site_packages);
    }
  };
  if (python.prefix != python.base_prefix) add_sites(python.prefix);
  if (with_base_sites) {
    builder.add_site(user_site(host, python, standard_library), FolderSource::user_site);
    add_sites(python.base_prefix);
  }
  return builder.folders();
}

text::Strings editable_finders(const Host& host, const std::vector<SearchFolder>& folders) {
  text::Strings sources;
  for (const SearchFolder& site : folders) {
    if (!site.is_site()) continue;
    for (const auto& finder : host.matching(site.path, "__editable___", "_finder.py")) {
      sources.push_back(host.read_or_empty(finder));
    }
  }
  return sources;
}

// A finder has a line such as MAPPING = {'torch': '/src/torch'}.
std::string editable_target(const PythonEnvironment& python, const std::string& module) {
  const std::string key = "'" + module + "': '";
  for (const auto& source : python.editable_finders) {
    const auto at = source.find(key);
    if (at == std::string::npos) continue;
    const auto start = at + key.size();
    return text::replace_all(source.substr(start, source.find('\'', start) - start), "\\\\", "\\");
  }
  return "";
}

text::Strings locate_module(const Host& host, const PythonEnvironment& python,
                            const std::string& module) {
  text::Strings copies;
  for (const SearchFolder& folder : python.search_path) {
    std::string copy = path::join(folder.path, module);
    // A folder with no __init__.py, as an uninstall leaves behind, loses to any real package.
    if (!host.is_file(path::join(copy, "__init__.py"))) copy += ".py";
    const auto is_copy = [&](const std::string& other) { return host.same_file(other, copy); };
    if (host.exists(copy) && std::ranges::none_of(copies, is_copy)) copies.push_back(copy);
  }
  const std::string editable = copies.empty() ? editable_target(python, module) : "";
  if (!editable.empty() && host.is_file(path::join(editable, "__init__.py"))) return {editable};
  return copies;
}

text::Strings extension_file_names(const PythonEnvironment& python, const std::string& name) {
  const int minor = python.version.minor();
  const char* threading = python.free_threaded ? "t" : "";
  if (python.os == Os::windows) {
    return {fmt::format("{}.cp3{}{}-win_amd64.pyd", name, minor, threading), name + ".pyd"};
  }
  return {
      fmt::format("{}.cpython-3{}{}-x86_64-linux-gnu.so", name, minor, minor < 8 ? "m" : threading),
      name + ".abi3.so", name + ".so"};
}

}  // namespace gpuvet
