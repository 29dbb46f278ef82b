#pragma once

#include <optional>
#include <span>
#include <vector>

#include "diagnosis/compare/compared_run.h"

// When a row has failed, since when, and what undoes that.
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

// The row of `run` that fails in place of `key`: that row itself, or the same work at the size
// that `run` tried. Null if none does.
const RowKey* failed_in_place_of(const RowKey& key, const Run& run, bool keeps_its_parts);

// Whether one of `side`, after the run `at`, verifies the work that `failed` there. A check is too
// brief to do that for a bench.
bool is_repaired(const RowKey& failed, int at, const std::vector<Run>& runs,
                 std::span<const int> side);

// The latest failure of a row that is not repaired.
std::optional<Failure> standing_failure(const RowKey& key, const std::vector<Run>& runs,
                                        const LaterRuns& later);

// The first run from which on the row has failed as it does in the run `last`.
int start_of_failure(const RowKey& key, int last, const std::vector<Run>& runs,
                     const LaterRuns& later);

}  // namespace gpuvet::compare
