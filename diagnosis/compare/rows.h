#pragma once

#include <vector>

#include "diagnosis/compare/compared_run.h"

namespace gpuvet::compare {

struct JudgedRow {
  Comparison comparison;
  int baseline = 0;  // The record whose aspects it is set against.
};

struct JudgedRows {
  std::vector<JudgedRow> rows;
  std::vector<JudgedRow> dips;  // Of a trend: slower in one record, and not in the next.
  std::vector<UncomparedRow> uncompared;
  std::vector<std::optional<double>> levels;  // One for each run.

  std::size_t count(Change verdict) const;  // Of `rows`.
};

// Two runs or more, in order: each row's latest level against the one before it.
JudgedRows judge_series(const std::vector<Run>& runs, double threshold);

// Each run against the median of those with the same hardware. A row appears once for each
// outlier, or else once, for its slowest run.
JudgedRows judge_peers(const std::vector<Run>& runs, double threshold);

}  // namespace gpuvet::compare
