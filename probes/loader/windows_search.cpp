#include "probes/loader/windows_search.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "probes/machine/windows_variables.h"

namespace gpuvet {
namespace {

bool is_from_conda(const Host& host, const PythonEnvironment& python) {
  return host.is_folder(path::join(python.base_prefix, "conda-meta"));
}

// conda's Python adds these by itself (its patch CondaEcosystemModifyDllSearchPath), and
// activation puts them on PATH.
text::Strings conda_folders(const std::string& prefix) {
  text::Strings folders;
  for (const char* name :
       {"Library/mingw-w64/bin", "Library/usr/bin", "Library/bin", "Scripts", "bin"}) {
    folders.push_back(path::join(prefix, name));
  }
  return folders;
}

// The first `count` levels of folders below `folder`.
void add_subfolders(const Host& host, const std::string& folder, int count, text::Strings& into) {
  if (count == 0) return;
  for (const auto& below : host.matching(folder, "")) {
    if (!host.is_folder(below)) continue;
    into.push_back(below);
    add_subfolders(host, below, count - 1, into);
  }
}

// Whether this Python looks for an extension's DLLs on PATH, and ignores os.add_dll_directory.
bool searches_path_for_extensions(const Host& host, const PythonEnvironment& python) {
  const Version& version = python.version;
  if (version < Version{3, 8}) return true;
  // conda undid the change of 3.8 until its 3.8.13 and 3.9.9 (conda-forge/python-feedstock#444).
  const bool knows_micro = std::ranges::count(version.str(), '.') >= 2;
  const bool early =
      version < Version{3, 8, 13} || (version >= Version{3, 9} && version < Version{3, 9, 9});
  return knows_micro && early && is_from_conda(host, python);
}

}  // namespace

DllSearch::DllSearch(const Host& host, const PythonEnvironment* python, bool is_32_bit)
    : host_(host), python_(python) {
  if (host.os() == Os::windows) {
    windows_folder_ = windows_folder(host);
    system_folder_ = path::join(windows_folder_, is_32_bit ? "SysWOW64" : "System32");
    for (const auto& folder : host.folders_in("PATH")) path_.push_back(host.absolute(folder));
    // A disk does not show its PATH, to which NVIDIA's installer adds the toolkit.
    if (host.windows_system() == nullptr) append(path_, toolkit_folders());
  }
  if (python == nullptr) return;
  extensions_use_path_ = searches_path_for_extensions(host, *python);
  // A venv's python.exe only starts the base one, whose folder is the application's.
  python_folder_ = path::parent(python->base_interpreter);
  if (!is_from_conda(host, *python)) return;
  conda_folders_ = conda_folders(python->base_prefix);
  added_ = conda_folders_;
  conda_adds_path_ =
      python->version < Version{3, 11} && host.variable("CONDA_DLL_SEARCH_MODIFICATION_ENABLE");
  extensions_use_path_ = extensions_use_path_ && !conda_adds_path_;
  // Files on a disk have no terminal, so the environment is taken to be active.
  if (host.windows_system() == nullptr) path_.insert(path_.begin(), added_.begin(), added_.end());
}

// Microsoft leaves the order among added folders unspecified; Wine takes the latest first.
void DllSearch::add_folder(const std::string& folder) {
  added_.insert(added_.begin(), path::normalize(folder));
}

void DllSearch::add_to_path(const std::string& folder) {
  path_.insert(path_.begin(), path::normalize(folder));
}

void DllSearch::put_added_folders_on_path() {
  for (const auto& folder : added_) {
    if (!has(path_, folder)) add_to_path(folder);
  }
}

DllSearch::Order DllSearch::order_for(LoadRequest::Kind kind, const std::string& own_folder) const {
  using enum LoadRequest::Kind;
  const Folder own{own_folder, SearchStep::own_folder};
  if (python_ == nullptr)
    return kind == extension ? restricted_order(own_folder) : standard_order(own);
  if (kind == extension && extensions_use_path_) return standard_order(own);
  // A packaged app, as the Store's Python is, searches neither PATH nor the working folder.
  const bool is_from_store =
      path::filename(python_folder_).starts_with("PythonSoftwareFoundation.");
  const bool is_restricted = is_from_store || kind == extension || kind == preload ||
                             (kind == ctypes && python_->version >= Version{3, 8});
  return is_restricted ? restricted_order(own_folder)
                       : standard_order({python_folder_, SearchStep::python_folder});
}

// LOAD_LIBRARY_SEARCH_DEFAULT_DIRS with LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR.
DllSearch::Order DllSearch::restricted_order(const std::string& own_folder) const {
  Order order{{{own_folder, SearchStep::own_folder}, {python_folder_, SearchStep::python_folder}},
              conda_adds_path_};
  for (const auto& folder : added_) {
    order.folders.push_back({folder, has(conda_folders_, folder) ? SearchStep::conda_folders
                                                                 : SearchStep::dll_directory});
  }
  if (conda_adds_path_) {
    for (const auto& folder : path_) order.folders.push_back({folder, SearchStep::path_variable});
  }
  order.folders.push_back({system_folder_, SearchStep::system32});
  std::erase_if(order.folders, [](const Folder& folder) { return folder.path.empty(); });
  return order;
}

// LoadLibrary, with safe search mode on, as it is by default.
DllSearch::Order DllSearch::standard_order(const Folder& first) const {
  Order order{{first}};
  if (!windows_folder_.empty()) {
    append(order.folders, {{system_folder_, SearchStep::system32},
                           {path::join(windows_folder_, "System"), SearchStep::windows_folder},
                           {windows_folder_, SearchStep::windows_folder},
                           {host_.working_folder(), SearchStep::working_folder}});
  }
  for (const auto& folder : path_) order.folders.push_back({folder, SearchStep::path_variable});
  std::erase_if(order.folders, [](const Folder& folder) { return folder.path.empty(); });
  return order;
}

text::Strings DllSearch::toolkit_folders() const {
  if (host_.os() != Os::windows) return {};
  const std::string programs = program_files(host_);
  text::Strings roots = host_.matching(toolkits_folder(host_), "v");
  append(roots, host_.matching(path::join(programs, "NVIDIA/CUDNN"), "v"));
  for (const char* name : {"CUDA_PATH", "CUDA_HOME", "CUDNN_PATH"}) {
    append(roots, host_.folders_in(name));
  }
  text::Strings folders;
  for (const auto& root : roots) {
    folders.push_back(path::join(root, "bin"));
    add_subfolders(host_, path::join(root, "bin"), 2, folders);  // x64; or cuDNN's 12.6.
  }
  return folders;
}

text::Strings DllSearch::package_folders() const {
  if (python_ == nullptr) return {};
  text::Strings folders{path::join(python_->prefix, "Library/bin"),
                        path::parent(python_->interpreter)};
  for (const SearchFolder& site : python_->search_path) {
    // pip puts a user-site package's data two levels above it.
    if (site.source == FolderSource::user_site) {
      folders.push_back(path::normalize(path::join(site.path, "../../Library/bin")));
    }
    folders.push_back(path::join(site.path, "torch/lib"));
    append(folders, host_.matching(site.path, "", ".libs"));
    for (const auto& package : host_.matching(path::join(site.path, "nvidia"), "")) {
      folders.push_back(path::join(package, "bin"));
      folders.push_back(path::join(package, "bin/x86_64"));
    }
  }
  return folders;
}

std::vector<DllSearch::UnusedFolder> DllSearch::passed_over(const Order& order) const {
  std::vector<UnusedFolder> folders;
  const auto add = [&](const text::Strings& paths, PassedOver reason) {
    for (const auto& candidate : paths) {
      const auto is_it = [&](const auto& other) { return same_folder(other.path, candidate); };
      if (std::ranges::none_of(order.folders, is_it) && std::ranges::none_of(folders, is_it)) {
        folders.push_back({candidate, order.uses_path ? reason : PassedOver::not_added});
      }
    }
  };
  if (!order.uses_path) {
    add(path_, PassedOver::ignored_path);
    for (UnusedFolder& folder : folders) folder.why = PassedOver::ignored_path;
  }
  add(conda_folders_, PassedOver::inactive_conda);
  add(folders_new_to_path(host_), PassedOver::stale_path);
  for (const auto& folder : path_) {
    if (text::lower(path::filename(folder)) == "bin") {
      add({path::join(folder, "x64")}, PassedOver::x64_folder);
    }
  }
  add(package_folders(), PassedOver::not_on_path);
  add(added_, PassedOver::not_on_path);
  add(toolkit_folders(), PassedOver::not_on_path);
  return folders;
}

std::optional<std::string> DllSearch::find_in(const std::string& folder,
                                              const std::string& name) const {
  const auto [listing, is_new] = listings_.try_emplace(folder);
  if (is_new) {
    for (auto& entry : host_.list(folder)) listing->second.emplace(text::lower(entry), entry);
  }
  const auto found = listing->second.find(text::lower(name));
  if (found == listing->second.end()) return std::nullopt;
  std::string file = path::join(folder, found->second);
  return host_.is_folder(file) ? std::nullopt : std::optional(std::move(file));
}

}  // namespace gpuvet
