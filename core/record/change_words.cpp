#include "core/record/change_words.h"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "core/base/text.h"

namespace gpuvet {
namespace {

text::Strings folders_only_in(const std::string& list, const std::string& other) {
  const bool is_windows = text::contains(list + other, ";") || text::contains(list + other, ":\\");
  const auto others = text::split(other, is_windows ? ";" : ":");
  const std::set<std::string> known(others.begin(), others.end());
  auto folders = text::split(list, is_windows ? ";" : ":");
  std::erase_if(folders, [&](const auto& one) { return one.empty() || known.contains(one); });
  return folders;
}

std::string change_of_folders(const std::string& before, const std::string& after) {
  const auto added = folders_only_in(after, before);
  const auto dropped = folders_only_in(before, after);
  text::Strings parts;
  if (!added.empty()) parts.push_back("gained " + text::join_with_and(added));
  if (!dropped.empty()) parts.push_back("lost " + text::join_with_and(dropped));
  return parts.empty() ? "the same folders in another order" : text::join(parts, "; ");
}

}  // namespace

std::string signed_percent(double change) {
  return fmt::format("{:+.{}f}%", change * 100, std::abs(change) < 0.0995 ? 1 : 0);
}

std::string change_in_words(const Difference& difference) {
  const auto& [kind, name, before, after, record, suspected] = difference;
  if (!before) return after.value_or("") + " (new)";
  if (!after) return *before + (kind == DifferenceKind::finding ? " (mended)" : " (gone)");
  const bool is_list = kind == DifferenceKind::variable &&
                       (name == "PATH" || name == "LD_LIBRARY_PATH" || name == "PYTHONPATH");
  return is_list ? change_of_folders(*before, *after) : *before + " -> " + *after;
}

}  // namespace gpuvet
