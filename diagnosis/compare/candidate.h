#pragma once

#include <cmath>
#include <map>
#include <span>
#include <vector>

#include "diagnosis/compare/rows.h"

// The steps that every way of judging rows shares.
namespace gpuvet::compare {

// One row, in the runs that verified it.
struct Column {
  std::vector<int> runs;
  std::vector<const statistics::Speed*> speeds;

  void add(int run, const statistics::Speed& speed) {
    runs.push_back(run);
    speeds.push_back(&speed);
  }

  template <class Test>
  Column where(Test keeps_run) const {
    Column kept;
    for (std::size_t i = 0; i < runs.size(); ++i) {
      if (keeps_run(runs[i])) kept.add(runs[i], *speeds[i]);
    }
    return kept;
  }
};

using Columns = std::map<RowKey, Column>;

void add_to(Columns& columns, const std::vector<Run>& runs, int index);

Columns columns_of(const std::vector<Run>& runs);

// Rows that fail wherever they were tried have no column.
void list_failing_everywhere(const std::vector<Run>& runs, const Columns& columns,
                             JudgedRows& result);

// Each run's mean distance from a reference, over its rows.
class Levels {
 public:
  explicit Levels(std::size_t runs) : sums_(runs), counts_(runs) {}

  void add(const Column& column, double reference) {
    for (std::size_t i = 0; i < column.runs.size(); ++i) {
      sums_[column.runs[i]] += column.speeds[i]->rate.centre - reference;
      ++counts_[column.runs[i]];
    }
  }

  std::vector<std::optional<double>> shares() const {
    std::vector<std::optional<double>> result(sums_.size());
    for (std::size_t i = 0; i < sums_.size(); ++i) {
      if (counts_[i] > 0) result[i] = std::exp(sums_[i] / counts_[i]);
    }
    return result;
  }

 private:
  std::vector<double> sums_;
  std::vector<int> counts_;
};

// A check's brief timing would only blur the others, so it counts where those are too few.
Column without_checks(const Column& column, const std::vector<Run>& runs);

// The run of `side` that should have a row of `other`: the latest of the same command.
int counterpart_of(const Run& other, const std::vector<Run>& runs, const std::vector<int>& side);

// A contrast that waits for the level of all of them.
struct Candidate {
  const RowKey* key = nullptr;
  int record = 0;
  int baseline = 0;
  double before = 0;
  bool has_rounds = false;
  statistics::Contrast contrast;
};

double level_of(const std::vector<Candidate>& candidates);

JudgedRow judged_row(const Candidate& candidate, double threshold, double level);
JudgedRow failed_row(const RowKey& key, int record, int baseline, double before, Words why);

// Says why `run` has no rate for `key`.
LoneRow lacking_in(const RowKey& key, const Run& run);

bool is_one_machine(const Run& first, const Run& second);

}  // namespace gpuvet::compare
