#pragma once

// What stands beside a benchmark's rows: its devices, and the guides' timings.

#include <string>
#include <vector>

#include "core/record/record.h"
#include "reports/views/cell_table.h"

namespace gpuvet::reports {

struct BenchNote {
  std::string subject;
  std::string text;
  GPUVET_FIELDS(subject, text)
};

// Each device's roofs, peaks and conditions.
std::vector<BenchNote> device_notes(const Record& record);

CellTable guide_table(const std::vector<GuideTiming>& timings);

}  // namespace gpuvet::reports
