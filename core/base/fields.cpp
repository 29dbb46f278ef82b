#include "core/base/fields.h"

#include <algorithm>

#include "core/base/text.h"

namespace gpuvet {

std::string_view listed_name(std::string_view names, std::size_t index) {
  for (; index > 0; --index) {
    const auto comma = names.find(',');
    if (comma == std::string_view::npos) return {};
    names.remove_prefix(comma + 1);
  }
  return text::trim(names.substr(0, names.find(',')));
}

std::string kebab_case(std::string_view name) {
  std::string result(name);
  std::ranges::replace(result, '_', '-');
  return result;
}

}  // namespace gpuvet
