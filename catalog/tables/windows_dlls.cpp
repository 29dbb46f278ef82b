#include "catalog/tables/windows_dlls.h"

#include "core/base/table.h"
#include "embedded/windows_dlls.h"

namespace gpuvet {
namespace {

bool matches(std::string_view pattern, std::string_view name) {
  const auto star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == name;
  return name.size() + 1 >= pattern.size() && name.starts_with(pattern.substr(0, star)) &&
         name.ends_with(pattern.substr(star + 1));
}

std::string stem_of(std::string_view name) {
  std::string stem = text::lower(name);
  if (stem.ends_with(".dll")) stem.resize(stem.size() - 4);
  return stem;
}

struct Row {
  text::Strings patterns;
  DllSource source;
};

std::vector<Row> read_rows() {
  std::vector<Row> rows;
  for (const auto& cells : table_rows(embedded::windows_dlls)) {
    rows.push_back(
        {text::words(cells.at(1)), {enum_named<DllOrigin>(cells.at(0)).value(), cells.at(2)}});
  }
  return rows;
}

}  // namespace

DllSource source_of_dll(std::string_view name) {
  static const std::vector<Row> rows = read_rows();
  const std::string stem = stem_of(name);
  for (const Row& row : rows) {
    for (const auto& pattern : row.patterns) {
      if (matches(pattern, stem)) return row.source;
    }
  }
  return {};
}

bool is_api_set(std::string_view name) {
  const std::string stem = stem_of(name);
  return stem.starts_with("api-ms-") || stem.starts_with("ext-ms-");
}

std::optional<Version> python_of_dll(std::string_view name) {
  const std::string stem = stem_of(name);
  constexpr std::size_t digits = std::string_view("python").size();
  if (!stem.starts_with("python") || stem.size() < digits + 2 || stem.size() > digits + 3) {
    return std::nullopt;
  }
  const auto major = text::to_integer(stem.substr(digits, 1));
  const auto minor = text::to_integer(stem.substr(digits + 1));
  if (!major || !minor) return std::nullopt;
  return Version{static_cast<int>(*major), static_cast<int>(*minor)};
}

}  // namespace gpuvet
