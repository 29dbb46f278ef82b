#pragma once

#include <optional>
#include <span>
#include <vector>

#include "diagnosis/compare/compared_run.h"

namespace gpuvet::compare {

// One machine's runs that follow a row's baseline.
struct LaterRuns {
  std::span<const int> all;  // The oldest first.
  const std::vector<int>& current;
  bool keep_their_parts = false;  // So that a library or a GPU that is gone has failed.
};

struct Failure {
  int record = 0;
  Words why;
};

// A row has failed until a run verifies that work again. A check is too brief to clear the failure
// of a bench.
std::optional<Failure> standing_failure(const RowKey& key, const std::vector<Run>& runs,
                                        const LaterRuns& later);

}  // namespace gpuvet::compare
