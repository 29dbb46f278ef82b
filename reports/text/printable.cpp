#include "reports/text/printable.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

namespace gpuvet {
namespace {

struct Range {
  std::uint32_t first;
  std::uint32_t last;
};

// Controls, separators, direction marks, and characters that hide in a name. The joiners U+200C and
// U+200D stay, because Persian and Indic words are spelled with them.
constexpr Range unsafe[] = {{0x00, 0x1f},     {0x7f, 0x9f},     {0x061c, 0x061c},
                            {0x200b, 0x200b}, {0x200e, 0x200f}, {0x2028, 0x202e},
                            {0x2060, 0x206f}, {0xfeff, 0xfeff}, {0xfff9, 0xfffb}};
constexpr Range combining[] = {
    {0x0300, 0x036f}, {0x200c, 0x200d}, {0x3099, 0x309a}, {0xfe00, 0xfe0f}};
constexpr Range wide[] = {
    {0x1100, 0x115f}, {0x2e80, 0xa4cf}, {0xac00, 0xd7a3},   {0xf900, 0xfaff},   {0xfe30, 0xfe6f},
    {0xff00, 0xff60}, {0xffe0, 0xffe6}, {0x1f300, 0x1f64f}, {0x1f900, 0x1f9ff}, {0x20000, 0x3fffd}};

bool is_in(std::span<const Range> ranges, std::uint32_t code) {
  return std::ranges::any_of(ranges, [code](Range r) { return r.first <= code && code <= r.last; });
}

struct Character {
  std::optional<std::uint32_t> code;  // Absent for a byte that starts no valid sequence.
  std::size_t length = 1;
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return {lead};
  if (lead < 0xc0 || lead >= 0xf8) return {};
  const std::size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (text.size() < length) return {};
  std::uint32_t code = lead & (0x7fU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return {};
    code = code << 6 | (next & 0x3fU);
  }
  constexpr std::uint32_t smallest_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  if (code < smallest_of_length[length] || code > 0x10ffff || surrogate) return {};
  return {code, length};
}

std::string spelled_byte(char byte) {
  if (byte == '\n') return "\\n";
  if (byte == '\r') return "\\r";
  if (byte == '\t') return "\\t";
  return fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const auto [code, length] = first_character(text);
    if (code && !is_in(unsafe, *code)) {
      shown += text.substr(0, length);
    } else {
      shown += length == 1 ? spelled_byte(text.front()) : fmt::format("\\u{:04x}", *code);
    }
    text.remove_prefix(length);
  }
  return shown;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const auto [code, length] = first_character(text);
    if (!is_in(combining, code.value_or(0))) width += is_in(wide, code.value_or(0)) ? 2 : 1;
    text.remove_prefix(length);
  }
  return width;
}

}  // namespace gpuvet
