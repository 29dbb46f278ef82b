#include "catalog/entry_file.h"

#include "embedded/entries.h"

namespace gpuvet {

std::string_view Section::value(std::string_view key) const {
  for (const auto& [known, content] : values) {
    if (known == key) return content;
  }
  return {};
}

text::Strings Section::all(std::string_view key) const {
  text::Strings found;
  for (const auto& [known, content] : values) {
    if (known == key) found.push_back(content);
  }
  return found;
}

std::vector<Section> sections_in(std::string_view file) {
  std::vector<Section> sections;
  for (const auto line : text::lines(file)) {
    if (line.empty() || line.starts_with('#')) continue;
    if (line.starts_with('[')) {
      const auto heading = text::trim(line, "[]");
      const auto space = heading.find(' ');
      sections.push_back({heading.substr(0, space), heading.substr(space + 1)});
      continue;
    }
    auto& values = sections.at(sections.size() - 1).values;
    if (line.starts_with(' ')) {
      values.at(values.size() - 1).second.append(" ").append(text::trim(line));
    } else {
      const auto equals = line.find('=');
      values.emplace_back(text::trim(line.substr(0, equals)), text::trim(line.substr(equals + 1)));
    }
  }
  return sections;
}

const std::vector<Section>& catalog_sections() {
  static const std::vector<Section> sections = sections_in(embedded::entries);
  return sections;
}

}  // namespace gpuvet
