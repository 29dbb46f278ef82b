#include "probes/binary/library_names.h"

#include <algorithm>

#include "core/base/lists.h"
#include "probes/binary/sections.h"

namespace gpuvet {
namespace {

constexpr std::size_t longest_library_name = 64;
constexpr std::size_t most_library_names = 256;

bool is_name_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         c == '-' || c == '.';
}

// A name within a sentence or a path is not one that the loader is asked for.
std::string_view constant_around(std::string_view bytes, std::size_t dot, bool starts_section) {
  std::size_t start = dot;
  std::size_t end = dot;
  while (start > 0 && dot - start < longest_library_name && is_name_character(bytes[start - 1]))
    --start;
  while (end < bytes.size() && end - dot < longest_library_name && is_name_character(bytes[end]))
    ++end;
  const bool opens = start == 0 ? starts_section : bytes[start - 1] == '\0';
  return opens && end < bytes.size() && bytes[end] == '\0' ? bytes.substr(start, end - start) : "";
}

bool is_bare_library_name(std::string_view word) {
  return word.ends_with(".dll") ||
         (word.starts_with("lib") && text::trim(word, "0123456789.").ends_with(".so"));
}

void add_names(std::string_view bytes, bool starts_section, text::Strings& names) {
  for (auto dot = bytes.find('.');
       dot != std::string_view::npos && names.size() < most_library_names;
       dot = bytes.find('.', dot + 1)) {
    const std::string_view rest = bytes.substr(dot);
    if (!rest.starts_with(".so") && !rest.starts_with(".dll")) continue;
    const std::string_view word = constant_around(bytes, dot, starts_section);
    if (is_bare_library_name(word)) add_once(names, std::string(word));
  }
}

}  // namespace

text::Strings library_names_in(const PieceReader& file, std::uint64_t& budget) {
  constexpr std::size_t step = std::size_t{1} << 16;
  constexpr std::size_t overlap = 4 * longest_library_name;
  Window window(file);
  const auto section = section_named(window, ".rodata", ".rdata");
  if (!section) return {};
  const u64 size = std::min(section->size, budget);
  budget -= size;
  text::Strings names;
  std::string piece(step + overlap, '\0');
  for (u64 done = 0; done < size; done += step) {
    const std::size_t count =
        file(section->at + done, {piece.data(), std::min<u64>(piece.size(), size - done)});
    if (count == 0) break;
    add_names({piece.data(), count}, done == 0, names);
  }
  return names;
}

}  // namespace gpuvet
