#include "reports/markdown/escape.h"

#include <algorithm>
#include <set>

#include "core/base/text.h"
#include "core/base/unicode.h"
#include "reports/text/printable.h"

namespace gpuvet::reports::markdown {
namespace {

// Too short to hold runs of every length up to 80 backticks, the longest that GitHub can match.
constexpr std::size_t longest_line = 3000;

std::string clipped(std::string_view text) {
  std::string shown = printable(text.substr(0, longest_line + 8));
  if (shown.size() <= longest_line) return shown;
  std::size_t end = longest_line;
  while (!text::first_character(std::string_view(shown).substr(end)).code) --end;
  return shown.substr(0, end) + " [cut]";
}

bool is_plain(std::string_view word) {
  if (word == "->" || word == "/") return true;
  while (!word.empty() && text::contains(":;?", word.substr(word.size() - 1)))
    word.remove_suffix(1);
  const std::string lower = text::lower(word);
  if (lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.,'%+-/()") != std::string::npos)
    return false;
  if (lower.starts_with('/') || text::contains(lower, "www.") || text::contains(lower, "gh-"))
    return false;
  // Seven hexadecimal digits can be a commit.
  return std::ranges::none_of(text::split(lower, ".,'%+-/()"), [](const std::string& piece) {
    return piece.size() >= 7 && piece.find_first_not_of("0123456789abcdef") == std::string::npos;
  });
}

std::string code_span(const std::string& code) {
  std::set<std::size_t> runs;
  for (auto at = code.find('`'); at != std::string::npos; at = code.find('`', at)) {
    const auto end = std::min(code.find_first_not_of('`', at), code.size());
    runs.insert(end - at);
    at = end;
  }
  std::string ticks = "`";
  while (runs.contains(ticks.size())) ticks += '`';
  const char* pad = code.starts_with('`') || code.ends_with('`') ? " " : "";
  return ticks + pad + code + pad + ticks;
}

std::string code_element(const std::string& code) {
  const std::string escaped = text::replace_all(text::replace_all(code, "&", "&amp;"), "<", "&lt;");
  return "<code>" + text::replace_all(escaped, ">", "&gt;") + "</code>";
}

// Neighbouring words share one piece of code, and the punctuation that ends it stays outside.
std::string with_code(std::string_view text, std::string (*as_code)(const std::string&)) {
  text::Strings pieces;
  text::Strings pending;
  const auto flush = [&] {
    if (pending.empty()) return;
    const std::string code = text::join(pending, " ");
    const std::size_t length =
        code.size() - (text::contains(",.:;", code.substr(code.size() - 1)) ? 1 : 0);
    pieces.push_back(as_code(code.substr(0, length)) + code.substr(length));
    pending.clear();
  };
  for (const std::string& word : text::split(clipped(text), " ")) {
    if (word.empty()) continue;
    if (is_plain(word)) flush();
    (is_plain(word) ? pieces : pending).push_back(word);
  }
  flush();
  return text::join(pieces, " ");
}

}  // namespace

std::string in_line(std::string_view text) { return with_code(text, code_span); }

std::string in_cell(std::string_view text) { return text::replace_all(in_line(text), "|", "\\|"); }

std::string in_element(std::string_view text) { return with_code(text, code_element); }

std::string in_fence(std::string_view text) {
  const std::string line = clipped(text);
  // A fence that is indented by four closes nothing.
  return text::trim(line).starts_with("```") ? "    " + line : line;
}

}  // namespace gpuvet::reports::markdown
