#pragma once

#include <compare>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "catalog/words.h"
#include "core/base/shell.h"
#include "core/record/record.h"
#include "diagnosis/compare/aspects.h"
#include "diagnosis/compare/round_matching.h"
#include "diagnosis/compare/significance.h"

namespace gpuvet::compare {

// Rows are comparable only if all of this is equal.
struct RowKey {
  Device device = Device::cpu;
  Workload workload = Workload::gemm;
  std::string dtype;
  std::string shape;
  std::string variant;
  std::string backend;
  std::optional<int> device_index;
  std::optional<int> threads;
  std::string unit;
  bool simulated = false;
  bool sustained = false;
  int repeat = 0;  // Counts earlier rows of the record that are otherwise equal.
  auto operator<=>(const RowKey&) const = default;
};

// "GEMM f32 512x512x512 NT, CPU, 2 threads".
Words title_of(const RowKey& key);

struct Row {
  std::optional<statistics::Speed> speed;  // Absent unless it was verified and is trusted.
  // These take its place if every run has them. Early releases had no team control.
  std::optional<statistics::Speed> by_large_control;
  std::optional<statistics::Speed> by_both_controls;
  std::vector<statistics::RoundState> states;  // Of the rounds behind `by_both_controls`.
  std::optional<double> distance_beside;  // Between its cores, as the run's large rows show it.
  bool verified = false;
  bool failed = false;
  bool started = false;  // Its library and its device are there.
  Words reason;
  std::string device_name;
};

struct RunError {
  std::string id;
  Words summary;
  text::Strings stops;
  Layer layer = Layer::none;
  bool needs_name = false;  // It stops only what a whole check may not import.
};

// What comparing needs of a record, and small enough to hold thousands.
struct Run {
  std::string file;
  std::string command;
  std::string created;
  std::string machine;
  std::string host;  // For pairing only: it is private.
  std::string cpu;
  std::string gpu;  // The first one's name.
  VerdictStatus status = VerdictStatus::unknown;
  bool simulated = false;
  bool interrupted = false;
  bool only_read_files = false;
  bool chose_frameworks = false;  // Others may be installed too.
  bool cpu_too_busy = false;
  int control_version = 1;          // Of the CPU's controls.
  bool has_older_controls = false;  // Than a run that it is set against.
  bool gpu_broken = false;          // Its driver does not work, and that is an error.
  std::optional<int> gpus;  // How many the machine offers, where no variable chose among them.
  std::map<RowKey, Row> rows;
  Aspects aspects;
  std::vector<RunError> errors;
  std::map<std::string, text::Strings> frameworks;  // By name, each with those that it imports.
  Shell shell = Shell::posix;                       // That of the user who compares.

  bool is_check() const { return command == "check"; }
  std::string quoted_file() const { return shell::quote(shell, file); }
};

Run run_of(const Record& record, std::string file);

// How far the distance between the cores slows a row, as a share of what it does to the team
// control. This is the middle of a range that ends at 1.
double team_share_of(const RowKey& key);

// Why a row that works elsewhere fails in `run`; nothing if it was merely not measured. A row whose
// library or GPU is gone has failed only where `expected` says that they should be there.
std::optional<Words> failure_of(const Run& run, const RowKey& key, bool expected);

}  // namespace gpuvet::compare
