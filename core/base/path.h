#pragma once

#include <string>
#include <string_view>

// Paths as UTF-8 text. A path's own form says whether it is a Windows one, so that either system
// can reason about the other's files. Nothing here touches the disk.
namespace gpuvet::path {

// Starts with a drive letter or with two backslashes.
bool is_windows(std::string_view path);
bool is_absolute(std::string_view path);

// `relative` may use `/` on either system. If it is absolute, it is the result.
std::string join(std::string_view folder, std::string_view relative);
// The parent of a root is that root.
std::string parent(std::string_view path);
std::string filename(std::string_view path);

// Removes `.`, `..` and repeated separators, without following links.
std::string normalize(std::string_view path);
// Whether `path` is `folder` or lies below it. Windows paths ignore case.
bool is_within(std::string_view path, std::string_view folder);

}  // namespace gpuvet::path
