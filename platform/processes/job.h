#pragma once

// The user's own program, which gpuvet only watches. Unlike a worker, it has no deadline, and it
// keeps gpuvet's standard streams and terminal.

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "core/base/result.h"
#include "core/base/text.h"

namespace gpuvet {

using ProcessId = std::int64_t;

// A program and its children. Times are totals, which include the processes that have ended.
struct JobUsage {
  std::set<ProcessId> processes;
  double cpu_seconds = 0;
  double cpu_wait_seconds = 0;
};

// Both are absent for a process that gpuvet did not start.
struct JobEnding {
  std::optional<int> exit_status;
  std::optional<int> signal;
};

class Job {
 public:
  virtual ~Job() = default;

  virtual ProcessId id() const = 0;
  virtual std::string program() const = 0;
  virtual JobUsage usage() = 0;
  // Passes signals on meanwhile. Where gpuvet did not start the job, Ctrl-C ends only the watch.
  virtual std::optional<JobEnding> wait(double seconds) = 0;
};

struct StartedJob {
  std::unique_ptr<Job> job;  // Null where the command did not start.
  std::string error;
  bool not_found = false;
};

// Searches PATH as a shell does. Call either at most once, before any other thread exists.
StartedJob start_job(const text::Strings& command);
Result<std::unique_ptr<Job>> attach_to_job(ProcessId id);

// Ends gpuvet the way that the job ended.
[[noreturn]] void end_like(const JobEnding& ending);

// The paths of the files that a process has mapped; nothing where they cannot be read.
std::optional<text::Strings> mapped_libraries(ProcessId id);
bool process_exists(ProcessId id);
// Whether process ids here may differ from the GPU driver's, as they do in a container.
bool has_own_process_ids();

}  // namespace gpuvet
