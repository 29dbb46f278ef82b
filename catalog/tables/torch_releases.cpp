#include "catalog/tables/torch_releases.h"

#include "core/base/table.h"
#include "embedded/torch_releases.h"

namespace gpuvet {

std::optional<TorchRelease> torch_release(const Version& torch) {
  for (const auto& row : table_rows(embedded::torch_releases)) {
    if (Version::parse(row.at(0)) == torch) {
      return TorchRelease{torch, row.at(1), row.at(2), row.at(3)};
    }
  }
  return std::nullopt;
}

}  // namespace gpuvet
