#include "platform/host.h"

#include "core/base/path.h"

namespace gpuvet {

Result<PieceReader> Host::open_for_pieces(const std::string& path) const {
  auto file = map(path);
  if (!file) return file.error();
  return PieceReader([mapped = *std::move(file)](std::uint64_t at, std::span<char> into) {
    return at < mapped.bytes.size() ? mapped.bytes.copy(into.data(), into.size(), at) : 0;
  });
}

bool Host::same_file(const std::string& first, const std::string& second) const {
  const FileInfo one = stat(first);
  const FileInfo other = stat(second);
  return (one.kind == FileKind::file || one.kind == FileKind::folder) && one.kind == other.kind &&
         one.id == other.id;
}

std::string Host::absolute(const std::string& path) const {
  return path::normalize(path::join(working_folder(), path));
}

text::Strings Host::folders_in(const std::string& variable_name) const {
  const bool windows = os() == Os::windows;
  text::Strings folders;
  for (const auto& entry : text::split(variable(variable_name).value_or(""), windows ? ";" : ":")) {
    const auto folder = text::trim(entry, windows ? "\"" : "");
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

text::Strings Host::matching(const std::string& folder, std::string_view prefix,
                             std::string_view suffix) const {
  text::Strings paths;
  for (const auto& name : list(folder)) {
    if (name.starts_with(prefix) && name.ends_with(suffix)) {
      paths.push_back(path::join(folder, name));
    }
  }
  return paths;
}

}  // namespace gpuvet
