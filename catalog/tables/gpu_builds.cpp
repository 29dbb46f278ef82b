#include "catalog/tables/gpu_builds.h"

#include "core/base/table.h"
#include "embedded/gpu_builds.h"

namespace gpuvet {

std::vector<BuildRow> build_rows(std::string_view module, Os os) {
  std::vector<BuildRow> rows;
  for (const auto& cells : table_rows(embedded::gpu_builds)) {
    if (cells.at(0) != module || !text::contains(cells.at(5), name_of(os))) continue;
    const auto pythons = text::words(cells.at(3));
    BuildRow& row =
        rows.emplace_back(BuildRow{.module = cells.at(0),
                                   .cuda = Version::parse(cells.at(2)).value(),
                                   .oldest_python = Version::parse(pythons.at(0)).value(),
                                   .newest_python = Version::parse(pythons.at(1)).value(),
                                   .cubins = text::words(cells.at(4))});
    for (const auto& word : text::words(cells.at(1)))
      row.versions.push_back(Version::parse(word).value());
    for (const auto& word : text::words(cells.at(6)))
      row.origins.push_back(enum_named<BuildOrigin>(word).value());
  }
  return rows;
}

}  // namespace gpuvet
