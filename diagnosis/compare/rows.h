#pragma once

#include <set>
#include <vector>

#include "diagnosis/compare/compared_run.h"
#include "diagnosis/compare/pairing.h"

namespace gpuvet::compare {

struct JudgedRow {
  Comparison comparison;  // Without its title and its reason, which have no language yet.
  int baseline = 0;       // The record whose aspects it is set against.
  RowKey key;
  Words reason;
  bool is_same_but_for_load = false;
};

// An UncomparedRow in no language yet.
struct LoneRow {
  std::string backend;
  Words title;
  Words reason;
};

struct JudgedRows {
  std::vector<JudgedRow> rows;
  std::vector<JudgedRow> dips;  // Of a trend: slower in one record, and not in the next.
  std::set<int> lapses;         // Of a trend: records that fail a row which worked, or still fails.
  std::vector<LoneRow> uncompared;
  std::vector<std::optional<double>> levels;  // One for each run.

  std::size_t count(Change verdict) const;  // Of `rows`.
};

// Two runs or more, in order: each row's latest level against the one before it.
JudgedRows judge_series(const std::vector<Run>& runs, double threshold);

// Each run against the median of those with the same hardware. A row appears once for each
// outlier, or else once, for its slowest run.
JudgedRows judge_peers(const std::vector<Run>& runs, double threshold);

// Each machine's later runs against its own earlier ones, with the noise that the fleet shows.
JudgedRows judge_fleet(const std::vector<Run>& runs, const std::vector<Pairing>& machines,
                       double threshold);

}  // namespace gpuvet::compare
