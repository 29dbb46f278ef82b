#pragma once

// Foreign code runs in a worker: a child process with a deadline. A worker reports in marked
// lines of JSON on stdout, so that whatever else is printed there does no harm.

#include <functional>
#include <string>
#include <string_view>

#include "core/facts/outcome.h"
#include "platform/processes/process.h"

namespace gpuvet {

inline constexpr std::string_view worker_flag = "--worker";

struct WorkerJob {
  text::Strings arguments;
  VariableChanges variables;
  std::string input;
  double timeout_seconds = 60;  // Between two messages.
  std::function<void(std::string_view json)> on_message;
};

// A worker passes only if it says that it is done and then exits with 0.
WorkerRun run_worker(const WorkerJob& job);
// The last line that it wrote to stderr, if any.
std::string_view last_words(const WorkerRun& run);

// The arguments that start gpuvet itself as the worker `name` of harness/workers/worker_main.cpp.
text::Strings own_worker(std::string_view name);

// Inside a worker.
void send_message(std::string_view json);
void send_done();

}  // namespace gpuvet
