#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gpuvet::text {

// Adds it in UTF-8.
void append_code_point(std::string& text, char32_t code);

// UTF-8 for bytes that are UTF-16 of either order, as their byte-order mark or an ASCII first
// character shows; otherwise nothing. Half a pair becomes U+FFFD, and an odd last byte is dropped.
std::optional<std::string> from_utf16(std::string_view bytes);

}  // namespace gpuvet::text
