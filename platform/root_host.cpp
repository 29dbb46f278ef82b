#include "platform/root_host.h"

#include "core/base/path.h"

namespace gpuvet {
namespace {

constexpr int max_links = 40;

bool has_drive(const std::string& path) { return path::is_windows(path) && path[1] == ':'; }

}  // namespace

RootHost::RootHost(const Host& outer, const std::string& folder)
    : outer_(outer), root_(outer.real_path(outer.absolute(folder))) {
  for (const auto& name : outer_.list(root_)) {
    if (text::lower(name) == "windows" || text::lower(name) == "program files") os_ = Os::windows;
  }
  // A Linux machine may have another system's disk mounted at /windows.
  if (outer_.is_folder(path::join(root_, "etc")) && outer_.is_folder(path::join(root_, "usr"))) {
    os_ = Os::linux_gnu;
  }
}

std::string RootHost::inside(const std::string& given) const {
  // Only the folder is resolved outside: the file itself may be an absolute link.
  const std::string whole = outer_.absolute(given);
  std::string name = given;
  for (const auto& outside :
       {whole, path::join(outer_.real_path(path::parent(whole)), path::filename(whole))}) {
    if (!path::is_within(outside, root_)) continue;
    name = outside.substr(root_.size());
    if (outer_.os() == Os::windows) name = text::replace_all(name, "\\", "/");
    break;
  }
  if (os_ == Os::windows && has_drive(name)) return path::normalize(name);
  return path::normalize(path::join(working_folder(), text::trim(name, "/\\")));
}

text::Strings RootHost::names_in(const std::string& path) const {
  if (os_ != Os::windows) return text::split(path, "/");
  return text::split(has_drive(path) ? path.substr(2) : path, "/\\");
}

std::string RootHost::outer_path(const text::Strings& names) const {
  return root_ + "/" + text::join(names, "/");
}

std::optional<std::string> RootHost::entry_named(const text::Strings& folder,
                                                 const std::string& name) const {
  const std::string outside = outer_path(folder);
  if (os_ != Os::windows) {
    const std::string entry = outside + "/" + name;
    if (outer_.link_target(entry) || outer_.exists(entry)) return name;
    return std::nullopt;
  }
  const auto [listing, is_new] = spellings_.try_emplace(outside);
  if (is_new) {
    for (const auto& entry : outer_.list(outside)) {
      listing->second.emplace(text::lower(entry), entry);
    }
  }
  const auto found = listing->second.find(text::lower(name));
  if (found == listing->second.end()) return std::nullopt;
  return found->second;
}

std::optional<text::Strings> RootHost::resolve(const std::string& path, bool follow_last) const {
  if (path.empty() || path.starts_with("\\\\")) return std::nullopt;
  text::Strings done;
  text::Strings left = names_in(path);
  for (int links = 0; !left.empty();) {
    const std::string name = left.front();
    left.erase(left.begin());
    if (name == ".." && !done.empty()) done.pop_back();
    if (name.empty() || name == "." || name == "..") continue;
    const auto entry = entry_named(done, name);
    if (!entry) return std::nullopt;
    done.push_back(*entry);
    const auto target = outer_.link_target(outer_path(done));
    if (!target || (left.empty() && !follow_last)) continue;
    if (++links > max_links) return std::nullopt;
    done.resize(path::is_absolute(*target) ? 0 : done.size() - 1);
    const text::Strings names = names_in(*target);
    left.insert(left.begin(), names.begin(), names.end());
  }
  return done;
}

FileInfo RootHost::stat(const std::string& path) const {
  if (const auto names = resolve(path)) return outer_.stat(outer_path(*names));
  return {.kind = resolve(path, false) ? FileKind::dead_link : FileKind::missing};
}

Result<MappedFile> RootHost::map(const std::string& path) const {
  const auto names = resolve(path);
  if (!names) return Error{"there is no such file in " + root_};
  return outer_.map(outer_path(*names));
}

Result<PieceReader> RootHost::open_for_pieces(const std::string& path) const {
  const auto names = resolve(path);
  if (!names) return Error{"there is no such file in " + root_};
  return outer_.open_for_pieces(outer_path(*names));
}

Result<std::string> RootHost::read(const std::string& path) const {
  const auto names = resolve(path);
  if (!names) return Error{"there is no such file in " + root_};
  return outer_.read(outer_path(*names));
}

text::Strings RootHost::list(const std::string& folder) const {
  const auto names = resolve(folder);
  return names ? outer_.list(outer_path(*names)) : text::Strings{};
}

std::string RootHost::real_path(const std::string& path) const {
  const auto names = resolve(path);
  if (!names) return path;
  if (os_ != Os::windows) return "/" + text::join(*names, "/");
  return (has_drive(path) ? path.substr(0, 2) : "C:") + "\\" + text::join(*names, "\\");
}

std::optional<std::string> RootHost::link_target(const std::string& path) const {
  const auto names = resolve(path, false);
  return names ? outer_.link_target(outer_path(*names)) : std::nullopt;
}

std::optional<std::string> RootHost::variable(const std::string& name) const {
  if (os_ != Os::windows) {
    if (name != "PATH") return std::nullopt;
    return "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
  }
  const std::map<std::string, std::string> defaults{{"path", R"(C:\Windows\System32;C:\Windows)"},
                                                    {"programdata", R"(C:\ProgramData)"},
                                                    {"programfiles", R"(C:\Program Files)"},
                                                    {"systemroot", R"(C:\Windows)"}};
  const auto found = defaults.find(text::lower(name));
  return found != defaults.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace gpuvet
