#include "probes/python/import_statements.h"

#include <algorithm>

namespace gpuvet {
namespace {

using Place = ImportStatement::Place;

// Past the string whose opening quote is at `at`.
std::size_t end_of_string(std::string_view source, std::size_t at) {
  const std::string triple(3, source[at]);
  const std::string_view quote = source.substr(at, source.substr(at, 3) == triple ? 3 : 1);
  for (at += quote.size(); at < source.size(); at += source[at] == '\\' ? 2 : 1) {
    if (source[at] == quote[0] && source.substr(at).starts_with(quote)) return at + quote.size();
    if (source[at] == '\n' && quote.size() == 1) return at;
  }
  return source.size();
}

// One line for each logical line, without comments and strings.
std::string bare_code(std::string_view source) {
  std::string code;
  int depth = 0;
  for (std::size_t at = 0; at < source.size();) {
    const char c = source[at];
    if (c == '#') {
      at = source.find('\n', at);
    } else if (c == '"' || c == '\'') {
      at = end_of_string(source, at);
      code += "''";
    } else if (c == '\\') {
      at += source.substr(at + 1).starts_with("\r\n") ? 3 : 2;
      code += ' ';
    } else {
      depth += static_cast<int>(c == '(' || c == '[' || c == '{');
      depth -= static_cast<int>(depth > 0 && (c == ')' || c == ']' || c == '}'));
      code += depth > 0 && (c == '\n' || c == '\r') ? ' ' : c;
      ++at;
    }
  }
  return code;
}

// "(a as b, c)" gives a and c.
text::Strings first_words(std::string_view list) {
  text::Strings names;
  for (const auto& item : text::split(list, ",")) {
    const auto words = text::words(text::trim(item, " \t()"));
    if (!words.empty() && words[0] != "*") names.push_back(words[0]);
  }
  return names;
}

void add_statement(std::string_view statement, Place place, std::vector<ImportStatement>& all) {
  constexpr std::string_view keyword = " import";
  if (statement.starts_with("import ")) {
    for (auto& module : first_words(statement.substr(keyword.size())))
      all.push_back({std::move(module), {}, place});
    return;
  }
  if (!statement.starts_with("from ")) return;
  const auto at = std::min(statement.find(" import "), statement.find(" import("));
  if (at == std::string_view::npos || at < 5) return;
  all.push_back({std::string(text::trim(statement.substr(4, at - 4))),
                 first_words(statement.substr(at + keyword.size())), place});
}

}  // namespace

text::Strings ImportStatement::dotted_names() const {
  text::Strings names{module};
  for (const auto& member : members)
    names.push_back(module + (module.ends_with('.') ? "" : ".") + member);
  return names;
}

std::vector<ImportStatement> import_statements(std::string_view source) {
  std::vector<ImportStatement> all;
  Place block = Place::nested;
  std::size_t block_indent = 0;
  const std::string code = bare_code(source);
  for (const auto line : text::lines(code)) {
    const auto indent = line.find_first_not_of(" \t");
    if (indent == std::string_view::npos) continue;
    if (indent == 0) {
      block = line.starts_with("if __name__") && text::contains(line, "==") ? Place::main
                                                                            : Place::nested;
      if (line.starts_with("try:")) block = Place::tried;
    }
    if (indent == 0 || block_indent == 0) block_indent = indent;
    if (!text::contains(line, "import")) continue;
    const Place inner = indent == block_indent ? block : Place::nested;
    for (const auto& statement : text::split(line, ";"))
      add_statement(text::trim(statement), indent == 0 ? Place::top : inner, all);
  }
  return all;
}

}  // namespace gpuvet
