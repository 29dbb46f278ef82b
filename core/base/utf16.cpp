#include "core/base/utf16.h"

namespace gpuvet::text {

void append_code_point(std::string& text, char32_t code) {
  const auto add = [&text](char32_t byte) { text += static_cast<char>(byte); };
  if (code < 0x80) return add(code);
  const int more = 1 + (code >= 0x800) + (code >= 0x10000);
  add((0xff80U >> more & 0xffU) | code >> 6 * more);
  for (int shift = 6 * (more - 1); shift >= 0; shift -= 6) add(0x80U | (code >> shift & 0x3fU));
}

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
