#pragma once

#include <string>
#include <vector>

#include "core/base/fields.h"
#include "core/record/record.h"
#include "reports/views/bench_notes.h"
#include "reports/views/chart.h"

// A record's measurements, arranged for a page. Nothing here is escaped yet.
namespace gpuvet::reports {

struct NoteList {
  std::string title;
  std::vector<BenchNote> notes;
  GPUVET_FIELDS(title, notes)
};

struct SpeedView {
  std::vector<Chart> headline;      // All of a short run; of a long one, one for each workload.
  std::vector<Chart> other_charts;  // The tables repeat their rates.
  std::string table_caption;
  std::vector<CellTable> tables;  // Only of a long run.
  CellTable guides;               // No lines without a preset.
  std::vector<NoteList> notes;    // None is empty.
};

SpeedView speed_view(const Record& record);

}  // namespace gpuvet::reports
