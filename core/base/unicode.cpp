#include "core/base/unicode.h"

#include <utf8proc.h>

#include <array>

namespace gpuvet::text {

Character first_character(std::string_view text) {
  utf8proc_int32_t code = 0;
  const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       std::ssize(text), &code);
  if (length < 1) return {};
  return {static_cast<char32_t>(code), static_cast<std::size_t>(length)};
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const auto [code, length] = first_character(text);
    if (!code) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::size_t width_of(char32_t code) {
  return utf8proc_charwidth(static_cast<utf8proc_int32_t>(code));
}

// By way of upper case, so that the two small sigmas meet.
char32_t case_folded(char32_t code) {
  return utf8proc_tolower(utf8proc_toupper(static_cast<utf8proc_int32_t>(code)));
}

void append_code_point(std::string& text, char32_t code) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto length = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data());
  text.append(reinterpret_cast<const char*>(bytes.data()), length);
}

// utf8proc reads no UTF-16, so the pairs are joined here.
std::optional<std::string> from_utf16(std::string_view bytes) {
  if (bytes.size() < 2) return std::nullopt;
  const bool little = bytes.starts_with("\xFF\xFE") || (bytes[0] != 0 && bytes[1] == 0);
  const bool big = bytes.starts_with("\xFE\xFF") || (bytes[0] == 0 && bytes[1] != 0);
  if (!little && !big) return std::nullopt;
  const std::size_t count = bytes.size() / 2;
  const auto unit = [&](std::size_t index) -> char32_t {
    if (index >= count) return 0;
    return static_cast<unsigned char>(bytes[2 * index + big]) |
           static_cast<unsigned char>(bytes[2 * index + little]) << 8;
  };
  std::string text;
  text.reserve(count);
  for (std::size_t i = unit(0) == 0xfeff ? 1 : 0; i < count; ++i) {
    char32_t code = unit(i);
    if (code >> 10 == 0x36 && unit(i + 1) >> 10 == 0x37) {
      code = 0x10000 + ((code & 0x3ff) << 10 | (unit(++i) & 0x3ff));
    } else if (code >> 11 == 0x1b) {
      code = 0xfffd;
    }
    append_code_point(text, code);
  }
  return text;
}

}  // namespace gpuvet::text
