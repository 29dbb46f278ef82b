#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/text.h"

namespace gpuvet {

// Changes to the inherited environment; nullopt removes a variable.
using VariableChanges = std::map<std::string, std::optional<std::string>>;

struct ProcessRequest {
  text::Strings arguments;  // The first is the program's path; PATH is not searched.
  VariableChanges variables;
  std::string input;
  double timeout_seconds = 60;
  // These receive output as it comes. Where on_stdout returns true, the timeout starts again.
  std::function<bool(std::string_view)> on_stdout;
  std::function<void(std::string_view)> on_stderr;
};

enum class Ending { exited, crashed, timed_out, not_started };

struct ProcessResult {
  Ending ending = Ending::not_started;
  int exit_code = 0;
  std::string detail;  // What killed it, such as "SIGABRT"; or why it did not start.
  double seconds = 0;
};

// Runs a program to its end. It is killed, with its children, at the timeout, at a caught
// Ctrl-C, which counts as one, or when gpuvet ends.
ProcessResult run_process(const ProcessRequest& request);

// A path that starts this program again.
std::string own_executable();

}  // namespace gpuvet
