#pragma once

// The user's own program, which gpuvet only watches. Unlike a worker, it has no deadline, and it
// keeps gpuvet's terminal. The end of its stderr is kept.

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
  static constexpr std::size_t error_output_bytes = 16384;

  virtual ~Job() = default;

  virtual ProcessId id() const = 0;
  virtual std::string program() const = 0;
  virtual JobUsage usage() = 0;
  // Passes signals on meanwhile. Where gpuvet did not start the job, Ctrl-C ends only the watch.
  virtual std::optional<JobEnding> wait(double seconds) = 0;
  // Whether Ctrl-C or a request to end came while it ran.
  virtual bool was_stopped() const { return false; }
  // Waits until what it has written so far is passed on. Empty where that was not seen.
  virtual std::string end_of_error_output() { return ""; }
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
