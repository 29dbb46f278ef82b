#include "core/base/path.h"

#include <algorithm>

#include "core/base/text.h"

namespace gpuvet::path {
namespace {

bool has_drive(std::string_view path) {
  return path.size() >= 2 && path[1] == ':' &&
         ((path[0] >= 'A' && path[0] <= 'Z') || (path[0] >= 'a' && path[0] <= 'z'));
}

std::string_view separators(std::string_view path) { return is_windows(path) ? "\\/" : "/"; }

// The length of \\server\share\, above which nothing lies.
std::size_t share_length(std::string_view path) {
  const auto server_end = path.find_first_of("\\/", 2);
  if (server_end == std::string_view::npos) return path.size();
  return std::min(path.find_first_of("\\/", server_end + 1), path.size() - 1) + 1;
}

std::size_t root_length(std::string_view path) {
  if (has_drive(path)) return path.size() > 2 && (path[2] == '\\' || path[2] == '/') ? 3 : 2;
  if (is_windows(path)) return share_length(path);
  return path.starts_with('/') ? 1 : 0;
}

std::string_view without_trailing_separators(std::string_view path) {
  const auto kept = std::max(path.find_last_not_of(separators(path)) + 1, root_length(path));
  return path.substr(0, kept);
}

}  // namespace

bool is_windows(std::string_view path) { return has_drive(path) || path.starts_with("\\\\"); }

bool is_absolute(std::string_view path) { return root_length(path) > 0; }

std::string join(std::string_view folder, std::string_view relative) {
  if (folder.empty() || is_absolute(relative)) return std::string(relative);
  // On Windows, \name starts from the root of the folder's drive.
  if (is_windows(folder) && relative.starts_with('\\')) {
    return join(folder.substr(0, root_length(folder)), relative.substr(1));
  }
  std::string joined(folder);
  if (relative.empty()) return joined;
  if (separators(folder).find(folder.back()) == std::string_view::npos) joined += '/';
  joined += relative;
  if (is_windows(folder)) std::ranges::replace(joined, '/', '\\');
  return joined;
}

std::string parent(std::string_view path) {
  path = without_trailing_separators(path);
  const auto last = path.find_last_of(separators(path));
  const auto length = last == std::string_view::npos ? 0 : last;
  return std::string(
      without_trailing_separators(path.substr(0, std::max(length, root_length(path)))));
}

std::string filename(std::string_view path) {
  path = without_trailing_separators(path);
  return std::string(path.substr(path.find_last_of(separators(path)) + 1));
}

std::string normalize(std::string_view path) {
  const auto root = root_length(path);
  text::Strings parts;
  for (auto& part : text::split(path.substr(root), separators(path))) {
    if (part.empty() || part == ".") continue;
    if (part == ".." && !parts.empty() && parts.back() != "..") {
      parts.pop_back();
    } else if (part != ".." || root == 0) {
      parts.push_back(std::move(part));
    }
  }
  std::string result = std::string(path.substr(0, root)) + text::join(parts, "/");
  if (is_windows(path)) std::ranges::replace(result, '/', '\\');
  return result.empty() ? "." : result;
}

bool is_within(std::string_view path, std::string_view folder) {
  const auto comparable = [](std::string_view raw) {
    std::string clean = normalize(raw);
    const char separator = separators(raw).front();
    if (clean.back() != separator) clean += separator;
    return is_windows(raw) ? text::lower(clean) : clean;
  };
  return comparable(path).starts_with(comparable(folder));
}

}  // namespace gpuvet::path
