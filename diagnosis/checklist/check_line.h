#pragma once

#include <vector>

#include "catalog/words.h"
#include "core/facts/outcome.h"
#include "core/record/finding.h"

namespace gpuvet {

// A Check of the record, or one of its steps, in no language yet.
struct CheckLine {
  Words name;
  Outcome outcome = Outcome::skipped;
  Words detail;
  std::vector<CheckLine> steps;
  Layer layer = Layer::none;
};

using Checklist = std::vector<CheckLine>;

}  // namespace gpuvet
