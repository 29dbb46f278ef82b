#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/base/lists.h"
#include "core/base/path.h"
#include "platform/host.h"

namespace gpuvet {

// A machine as it would be with some variables set, some links made and some files out of the way.
class ChangedHost : public Host {
 public:
  explicit ChangedHost(const Host& host) : host_(host) {}

  void set(const std::string& name, std::string value) { variables_[name] = std::move(value); }
  void hide(const std::string& file) {
    hidden_.push_back({host_.stat(file).id, host_.real_path(file), folded(path::filename(file))});
  }
  void link(const std::string& path, std::string target) { links_[path] = std::move(target); }

  Os os() const override { return host_.os(); }
  FileInfo stat(const std::string& path) const override {
    const FileInfo info = host_.stat(behind_link(path));
    if (info.kind == FileKind::missing && !links_in(path).empty()) return {FileKind::folder};
    // The path tells hard links apart: removing one leaves the others.
    const auto is_it = [&](const Hidden& file) {
      return file.id == info.id && file.real_path == host_.real_path(path);
    };
    return info.kind == FileKind::file && std::ranges::any_of(hidden_, is_it) ? FileInfo{} : info;
  }
  Result<MappedFile> map(const std::string& path) const override {
    return exists(path) ? host_.map(behind_link(path)) : Error{"it does not exist"};
  }
  Result<PieceReader> open_for_pieces(const std::string& path) const override {
    return exists(path) ? host_.open_for_pieces(behind_link(path)) : Error{"it does not exist"};
  }
  Result<std::string> read(const std::string& path) const override { return host_.read(path); }
  text::Strings list(const std::string& folder) const override {
    text::Strings names = host_.list(folder);
    for (auto& name : links_in(folder)) add_once(names, std::move(name));
    for (const Hidden& file : hidden_) {
      std::erase_if(names, [&](const std::string& name) {
        return folded(name) == file.name && !exists(path::join(folder, name));
      });
    }
    return names;
  }
  std::string real_path(const std::string& path) const override {
    return host_.real_path(behind_link(path));
  }
  std::optional<std::string> link_target(const std::string& path) const override {
    return host_.link_target(path);
  }
  bool can_write(const std::string& path) const override { return host_.can_write(path); }
  std::optional<std::string> variable(const std::string& name) const override {
    const auto changed = variables_.find(name);
    return changed != variables_.end() ? changed->second : host_.variable(name);
  }
  std::string working_folder() const override { return host_.working_folder(); }
  std::string program_folder() const override { return host_.program_folder(); }
  bool ran_out_of_addresses() const override { return host_.ran_out_of_addresses(); }
  const WindowsSystem* windows_system() const override { return host_.windows_system(); }

 private:
  struct Hidden {
    FileId id;
    std::string real_path;
    std::string name;
  };

  std::string behind_link(const std::string& path) const {
    const auto link = links_.find(path);
    return link != links_.end() ? link->second : path;
  }

  text::Strings links_in(const std::string& folder) const {
    text::Strings names;
    for (const auto& [link, target] : links_) {
      if (path::parent(link) == folder) names.push_back(path::filename(link));
    }
    return names;
  }

  std::string folded(const std::string& name) const {
    return os() == Os::windows ? text::lower(name) : name;
  }

  const Host& host_;
  std::map<std::string, std::string> variables_;
  std::map<std::string, std::string> links_;
  std::vector<Hidden> hidden_;
};

}  // namespace gpuvet
