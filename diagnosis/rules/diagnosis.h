#pragma once

#include <optional>

#include "core/record/record.h"

namespace gpuvet {

struct Circumstances {
  std::optional<Device> expected;    // --expect.
  bool ran = true;                   // Not --static.
  std::string python_trouble;        // Why the active Python could not be read.
  std::vector<std::string> imports;  // --import, in order.
};

// Turns a record's facts into its findings, checks and verdict. `record.machine` is set.
void diagnose(Record& record, const Circumstances& circumstances);

}  // namespace gpuvet
