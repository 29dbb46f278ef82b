#include "harness/workers/start_hooks.h"

#include <algorithm>

#include "core/base/json.h"
#include "harness/workers/worker.h"
#include "probes/python/worker_script.h"

namespace gpuvet {

std::string stuck_start_hook(const PythonEnvironment& python, const VariableChanges& variables,
                             double timeout_seconds) {
  // The whole start has had the full time already.
  constexpr double longest_seconds = 20;
  text::Strings arguments = worker_arguments(python.interpreter);
  arguments.insert(arguments.begin() + 1, "-S");
  for (const SearchFolder& folder : python.search_path) {
    if (folder.is_site()) arguments.push_back(folder.path);
  }
  std::string hook;
  const WorkerRun run = run_worker({.arguments = arguments,
                                    .variables = variables,
                                    .input = start_hooks_script(),
                                    .timeout_seconds = std::min(timeout_seconds, longest_seconds),
                                    .on_message = [&](std::string_view message) {
                                      hook = json::decode<std::string>(message).value_or("");
                                    }});
  return run.outcome == Outcome::passed ? "" : hook;
}

}  // namespace gpuvet
