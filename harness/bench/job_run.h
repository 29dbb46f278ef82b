#pragma once

#include <functional>
#include <vector>

#include "harness/bench/backend_worker.h"
#include "harness/bench/planning/bench_plan.h"
#include "platform/processes/process.h"

namespace gpuvet {

// How a worker ended, with its last words.
std::string describe_ending(const WorkerRun& run);
// The reason of a row that a crash or a hang in another kept from being measured.
std::string not_run_again(const std::string& title);

// The environment in which a backend is measured.
VariableChanges worker_variables(const BackendRequest& backend);

// A job and its rows so far, one for each task.
class JobRun {
 public:
  explicit JobRun(BenchJob job);

  // The tasks that the next visit will measure.
  std::vector<std::size_t> open_tasks() const;
  // One round, in a new worker. `on_report` is called with the number of tasks that it has done.
  void visit(int round, const std::function<void(std::size_t)>& on_report);

  BenchJob job;  // Its tasks are at the sizes that the first round chose.
  std::vector<Measurement> rows;

 private:
  using Reports = std::vector<BenchReport>;

  Reports attempt(const std::string& library, int round,
                  const std::function<void(std::size_t)>& on_report) const;
  Reports find_working_library(const std::function<void(std::size_t)>& on_report);

  bool visited_ = false;
  bool ended_ = false;
};

}  // namespace gpuvet
