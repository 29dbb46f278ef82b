#include "core/base/fields.h"

#include <algorithm>

#include "core/base/text.h"

namespace gpuvet {

std::string_view take_name(std::string_view& names) {
  const std::string_view entry = names.substr(0, names.find(','));
  names.remove_prefix(std::min(entry.size() + 1, names.size()));
  return text::trim(entry);
}

std::string_view listed_name(std::string_view names, std::size_t index) {
  for (; index > 0 && !names.empty(); --index) take_name(names);
  return take_name(names);
}

std::optional<std::size_t> kebab_index(std::string_view names, std::string_view name) {
  for (std::size_t index = 0; !names.empty(); ++index) {
    if (kebab_case(take_name(names)) == name) return index;
  }
  return std::nullopt;
}

std::string kebab_case(std::string_view name) {
  std::string result(name);
  std::ranges::replace(result, '_', '-');
  return result;
}

}  // namespace gpuvet
