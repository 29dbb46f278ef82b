#include "reports/views/library_tree.h"

#include <map>
#include <string_view>

namespace gpuvet::reports {

std::vector<TreeEntry> library_tree(const std::vector<Library>& libraries) {
  // In load order a parent precedes its children. Looking only backwards also rules out cycles.
  const std::size_t root = libraries.size();
  std::vector<std::vector<std::size_t>> children(libraries.size() + 1);
  std::map<std::string_view, std::size_t> earlier;
  for (std::size_t i = 0; i < libraries.size(); ++i) {
    const auto parent = earlier.find(libraries[i].needed_by);
    children[parent == earlier.end() ? root : parent->second].push_back(i);
    if (libraries[i].path) earlier.emplace(*libraries[i].path, i);
  }

  std::vector<TreeEntry> tree;
  std::vector<TreeEntry> pending;
  const auto queue_children = [&](std::size_t parent, std::size_t depth) {
    const auto& below = children[parent];
    for (auto child = below.rbegin(); child != below.rend(); ++child) {
      pending.push_back(
          {&libraries[*child], depth, child == below.rbegin(), children[*child].empty()});
    }
  };
  queue_children(root, 0);
  while (!pending.empty()) {
    const TreeEntry entry = tree.emplace_back(pending.back());
    pending.pop_back();
    queue_children(entry.library - libraries.data(), entry.depth + 1);
  }
  return tree;
}

}  // namespace gpuvet::reports
