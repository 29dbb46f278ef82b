#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/facts/machine.h"
#include "harness/bench/planning/choices.h"
#include "harness/bench/planning/request.h"

namespace gpuvet {

// Candidate paths by family, best first. The next is tried where one does not load or start.
using BenchLibraries = std::map<std::string, text::Strings, std::less<>>;

// `quick` is for `check`.
enum class BenchLength { quick, full };

// One backend's part in one workload on one device.
struct BenchJob {
  std::string title;
  BenchRequest request;     // Its row has a reason where the job cannot run.
  text::Strings libraries;  // One empty path for a built-in backend.
  // For a library that loads its own parts, and others, by name: the folders of those others.
  std::optional<text::Strings> late_folders;
  // Where this is set, the job shows what that variable of the user's costs: it runs without it,
  // and its rate becomes a figure of the same row that ran with it.
  std::string without_variable;
  int rounds = 1;
};

struct BenchPlan {
  std::vector<BenchJob> jobs;
  std::vector<BenchRequest> roofs;
  double limit_seconds = 0;     // No further round starts that would end later.
  bool has_spare_time = false;  // Jobs with a large CPU row get further rounds.
};

// What the rows of one device share. `gpu` is null for the CPU, and where no GPU is usable.
Measurement row_on(Device device, const Gpu* gpu, const Machine& machine);
std::vector<Task> tasks_for(const BenchChoices& choices, const Suite& suite, const Backend& backend,
                            const Gpu* gpu);

BenchPlan plan_benchmark(const BenchChoices& choices, const Machine& machine,
                         const BenchLibraries& libraries, BenchLength length,
                         std::optional<double> timeout_seconds);

}  // namespace gpuvet
