#include "catalog/tables/module_packages.h"

#include "core/base/table.h"
#include "embedded/module_packages.h"

namespace gpuvet {

std::string usual_package_of(const std::string& module) {
  for (const auto& row : table_rows(embedded::module_packages)) {
    if (row.at(0) == module) return row.at(1);
  }
  return "";
}

std::string usual_module_of(const std::string& package) {
  for (const auto& row : table_rows(embedded::module_packages)) {
    if (package == row.at(1) || package == row.at(1) + "-headless") return row.at(0);
  }
  return text::replace_all(package, "-", "_");
}

}  // namespace gpuvet
