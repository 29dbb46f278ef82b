#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace gpuvet::text {

struct Character {
  std::optional<char32_t> code;  // Absent for a byte that starts no valid sequence.
  std::size_t length = 1;
};

// `text` is not empty.
Character first_character(std::string_view text);
bool is_utf8(std::string_view text);

// The terminal columns that it takes.
std::size_t width_of(char32_t code);
// The same for every case of a letter.
char32_t case_folded(char32_t code);

// Adds it in UTF-8.
void append_code_point(std::string& text, char32_t code);

// UTF-8 for bytes that are UTF-16 of either order, as their byte-order mark or an ASCII first
// character shows; otherwise nothing. Half a pair becomes U+FFFD, and an odd last byte is dropped.
std::optional<std::string> from_utf16(std::string_view bytes);

}  // namespace gpuvet::text
