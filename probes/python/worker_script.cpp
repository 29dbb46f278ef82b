#include "probes/python/worker_script.h"

#include <fmt/core.h>

#include "core/base/json.h"
#include "core/base/shell.h"
#include "embedded/start_hooks.h"
#include "embedded/worker.h"

namespace gpuvet {

text::Strings worker_arguments(const std::string& interpreter) {
  // -c puts the working folder on the search path, where the user's own script would not have it.
  return {interpreter, "-B", "-c",
          "import sys; sys.path[:1] = [p for p in sys.path[:1] if p]; "
          "exec(compile(sys.stdin.buffer.read(), '<gpuvet>', 'exec'))"};
}

std::string worker_script(const WorkerRequest& request) {
  return fmt::format("{}\nmain({})\n", embedded::worker,
                     shell::python_literal(json::encode(request)));
}

std::string start_hooks_script() { return std::string(embedded::start_hooks); }

}  // namespace gpuvet
