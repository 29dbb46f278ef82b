#include "reports/json/inert_json.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "reports/text/printable.h"

namespace gpuvet::reports {

std::string inert_in_terminal(std::string_view json) {
  const auto is_beyond_ascii = [](char byte) { return static_cast<unsigned char>(byte) >= 0x80; };
  text::Strings lines = text::split(text::replace_all(json, "\x7f", "\\u007f"), "\n");
  for (std::string& line : lines) {
    // Beyond ASCII, printable() spells a character as JSON does.
    if (std::ranges::any_of(line, is_beyond_ascii)) line = printable(line);
  }
  return text::join(lines, "\n");
}

std::string inert_in_html(std::string_view json) {
  std::string inert;
  bool is_escaped = false;
  for (const char byte : inert_in_terminal(json)) {
    if (is_escaped && byte == '"') {
      inert += "u0022";
    } else if (byte == '<' || byte == '>' || byte == '&' || byte == '\'') {
      inert += fmt::format("\\u{:04x}", static_cast<int>(byte));
    } else {
      inert += byte;
    }
    is_escaped = !is_escaped && byte == '\\';
  }
  return inert;
}

}  // namespace gpuvet::reports
