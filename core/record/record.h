#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/fields.h"
#include "core/facts/framework.h"
#include "core/facts/gpu_code.h"
#include "core/facts/library.h"
#include "core/facts/machine.h"
#include "core/facts/measurement.h"
#include "core/facts/outcome.h"
#include "core/facts/python.h"
#include "core/facts/surroundings.h"
#include "core/facts/watch.h"
#include "core/record/comparison.h"
#include "core/record/finding.h"

namespace gpuvet {

GPUVET_ENUM(VerdictStatus, unknown, gpu_works, gpu_expected, cpu_only, broken)

struct Verdict {
  VerdictStatus status = VerdictStatus::unknown;
  std::string summary;
  GPUVET_FIELDS(status, summary)
};

// One part of the stack, such as "Driver" or "PyTorch", as reports list it.
struct Check {
  std::string name;
  Outcome outcome = Outcome::skipped;
  std::string detail;
  std::vector<Step> steps;
  GPUVET_FIELDS(name, outcome, detail, steps)
};

// One line of `check --all`.
struct EnvironmentSummary {
  std::string interpreter;
  std::string found_by;
  std::vector<std::string> kernels;     // The Jupyter kernels that run it.
  std::vector<std::string> frameworks;  // "torch 2.5.1".
  Verdict verdict;
  GPUVET_FIELDS(interpreter, found_by, kernels, frameworks, verdict)
};

// What every command yields, and every format is drawn from. See docs/record.md.
struct Record {
  int schema = 1;
  std::string gpuvet_version;
  std::string command;
  std::string created;  // UTC, ISO 8601.
  bool simulated = false;
  bool redacted = false;
  bool interrupted = false;  // By Ctrl-C; it holds what was measured until then.
  Verdict verdict;
  std::vector<Check> checks;
  Findings findings;  // Errors first, and causes before what they explain.
  std::vector<Measurement> measurements;
  std::vector<Roof> roofs;
  std::vector<GuideTiming> guide_timings;
  std::vector<Comparison> comparisons;
  std::optional<Compared> compared;
  std::vector<Library> libraries;
  std::vector<GpuCode> gpu_code;
  std::optional<Machine> machine;
  std::optional<PythonEnvironment> python;
  std::vector<Framework> frameworks;
  std::optional<Watch> watch;
  Surroundings surroundings;
  std::vector<EnvironmentSummary> environments;
  std::vector<Explanation> explanations;
  GPUVET_FIELDS(schema, gpuvet_version, command, created, simulated, redacted, interrupted, verdict,
                checks, findings, measurements, roofs, guide_timings, comparisons, compared,
                libraries, gpu_code, machine, python, frameworks, watch, surroundings, environments,
                explanations)
};

}  // namespace gpuvet
