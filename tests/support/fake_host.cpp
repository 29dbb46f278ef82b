#include "tests/support/fake_host.h"

#include <algorithm>

#include "core/base/path.h"

namespace gpuvet {

std::string FakeHost::key(const std::string& name) const {
  return os_ == Os::windows ? text::lower(name) : name;
}

void FakeHost::put(const std::string& path, FileKind kind, std::string content) {
  const std::string clean = path::normalize(path);
  const std::string parent = path::parent(clean);
  if (parent != clean && !nodes_.contains(key(parent))) add_folder(parent);
  nodes_[key(clean)] = {clean, kind, std::move(content), ++created_};
}

void FakeHost::add(const std::string& path, std::string content) {
  put(path, FileKind::file, std::move(content));
}

void FakeHost::remove(const std::string& path) { nodes_.erase(key(path::normalize(path))); }

void FakeHost::add_folder(const std::string& path) { put(path, FileKind::folder, ""); }

void FakeHost::add_link(const std::string& path, const std::string& target) {
  put(path, FileKind::dead_link, target);
}

void FakeHost::add_special(const std::string& path) { put(path, FileKind::special, ""); }

const FakeHost::Node* FakeHost::find(const std::string& path, bool follow_last, int depth) const {
  if (path.empty() || depth > 40) return nullptr;
  std::string whole = path::join(working_folder(), path);
  if (const std::string parent = path::parent(whole); parent != whole) {
    const Node* folder = find(parent, true, depth);
    if (folder == nullptr || folder->kind != FileKind::folder) return nullptr;
    whole = path::join(folder->path, path::filename(whole));
  }
  const auto found = nodes_.find(key(path::normalize(whole)));
  if (found == nodes_.end()) return nullptr;
  const Node& node = found->second;
  if (node.kind != FileKind::dead_link || !follow_last) return &node;
  return find(path::join(path::parent(node.path), node.content), true, depth + 1);
}

FileInfo FakeHost::stat(const std::string& path) const {
  if (const Node* node = find(path)) return {node->kind, node->content.size(), {1, node->index}};
  return {.kind = find(path, false) != nullptr ? FileKind::dead_link : FileKind::missing};
}

Result<std::string> FakeHost::read(const std::string& path) const {
  const Node* node = find(path);
  if (node == nullptr) return Error{"No such file or directory"};
  if (node->kind != FileKind::file) return Error{"it is not a regular file"};
  return node->content;
}

Result<MappedFile> FakeHost::map(const std::string& path) const {
  const auto content = read(path);
  if (!content) return content.error();
  const auto copy = std::make_shared<std::string>(*content);
  return MappedFile{*copy, copy};
}

text::Strings FakeHost::list(const std::string& folder) const {
  text::Strings names;
  const Node* listed = find(folder);
  for (const auto& [name, node] : nodes_) {
    if (listed != nullptr && &node != listed && path::parent(name) == key(listed->path)) {
      names.push_back(path::filename(node.path));
    }
  }
  std::ranges::sort(names);
  return names;
}

std::string FakeHost::real_path(const std::string& path) const {
  const Node* node = find(path);
  return node != nullptr ? node->path : path;
}

std::optional<std::string> FakeHost::link_target(const std::string& path) const {
  const Node* node = find(path, false);
  if (node == nullptr || node->kind != FileKind::dead_link) return std::nullopt;
  return node->content;
}

std::optional<std::string> FakeHost::variable(const std::string& name) const {
  const auto found = variables_.find(key(name));
  return found != variables_.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace gpuvet
