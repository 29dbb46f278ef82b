#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/fields.h"
#include "core/facts/measurement.h"

namespace gpuvet {

GPUVET_ENUM(Change, inconclusive, same, slower, faster)

// Which measure shows a change: the rate, its ratio to the control kernel's, or both.
GPUVET_ENUM(Moved, neither, both, rate, ratio)

// The relative changes that the data cannot rule out.
struct ChangeRange {
  double low = 0;
  double high = 0;
  GPUVET_FIELDS(low, high)
};

// One row of a record, judged against the same row of the records before it or beside it.
struct Comparison {
  Workload workload = Workload::gemm;
  std::string backend;
  double change = 0;  // In rate: -0.15 is 15% slower, and -1 a row that now fails.
  Change verdict = Change::inconclusive;

  std::string title;  // "GEMM f32 512x512x512 NT, CPU, 2 threads".
  std::string dtype;
  std::string shape;
  std::string variant;
  Device device = Device::cpu;
  std::optional<int> device_index;
  std::optional<int> threads;
  std::string unit;
  int record = 0;  // In Compared::records: the later one, the first after a step, or the outlier.
  std::optional<double> before;  // Rates. Absent where the row failed.
  std::optional<double> after;
  std::optional<ChangeRange> range;
  std::optional<double> ratio_change;
  std::optional<ChangeRange> ratio_range;
  Moved moved = Moved::neither;
  std::string reason;  // Why it is inconclusive, or how it failed.
  bool simulated = false;
  GPUVET_FIELDS(workload, backend, change, verdict, title, dtype, shape, variant, device,
                device_index, threads, unit, record, before, after, range, ratio_change,
                ratio_range, moved, reason, simulated)
};

// A row that has no like to be judged against.
struct UncomparedRow {
  std::string backend;
  std::string title;
  std::string reason;
  GPUVET_FIELDS(backend, title, reason)
};

GPUVET_ENUM(DifferenceKind, hardware, driver, power, clock, load, library, variable, package,
            system, finding)

// Something other than a rate in which two records differ.
struct Difference {
  DifferenceKind kind = DifferenceKind::system;
  std::string name;
  std::optional<std::string> before;  // Absent where it is new.
  std::optional<std::string> after;   // Absent where it is gone.
  int record = 0;                     // The one that has `after`.
  bool suspected = false;             // Inferred to be the cause of a slower row.
  bool is_framework = false;          // It is the version or the build of one.
  int machines = 0;                   // Of a fleet: those that took it,
  int harmed = 0;                     // and those among them that are slower or broken.
  GPUVET_FIELDS(kind, name, before, after, record, suspected, is_framework, machines, harmed)
};

struct ComparedRecord {
  std::string file;
  std::string created;
  std::string machine;  // Machine::id.
  std::optional<double>
      level;  // Its rows' mean rate, as a share of the first or the median record's.
  int slower_rows = 0;
  bool simulated = false;
  GPUVET_FIELDS(file, created, machine, level, slower_rows, simulated)
};

// The worst first. A `missing` machine has records only before, and an `added` one only after.
GPUVET_ENUM(MachineState, broken, slower, missing, added, faster, inconclusive, same)

GPUVET_ENUM(PairedBy, none, id, host_name, file_name, position)

// One machine of a fleet, against its own earlier records.
struct ComparedMachine {
  std::string name;  // From the name of its file.
  std::string id;
  MachineState state = MachineState::inconclusive;
  PairedBy paired_by = PairedBy::none;
  std::vector<int> before;  // In Compared::records.
  std::vector<int> after;
  std::optional<double> change;  // The median over the rows that give it its state.
  int rows = 0;
  int slower_rows = 0;
  std::optional<Difference> cause;
  std::string error;  // The id of a later record's first error, unless the machine is `broken`.
  bool simulated = false;
  GPUVET_FIELDS(name, id, state, paired_by, before, after, change, rows, slower_rows, cause, error,
                simulated)
};

// One sentence of a comparison, in each language.
struct Translation {
  std::string en;
  std::string zh;
  GPUVET_FIELDS(en, zh)
};

// Two records; one machine over time; many machines at one time; or each before and after.
GPUVET_ENUM(CompareMode, pair, trend, outliers, fleet)

// What `compare` found beside Record::comparisons.
struct Compared {
  CompareMode mode = CompareMode::pair;
  Change verdict = Change::inconclusive;
  double threshold = 0.05;
  std::vector<ComparedRecord> records;
  std::vector<Difference> differences;
  std::vector<UncomparedRow> uncompared;
  std::vector<ComparedMachine> machines;
  bool of_checks = false;  // All records are of `check`, whose rates matter less than what works.
  std::vector<Translation> translations;
  GPUVET_FIELDS(mode, verdict, threshold, records, differences, uncompared, machines, of_checks,
                translations)
};

}  // namespace gpuvet
