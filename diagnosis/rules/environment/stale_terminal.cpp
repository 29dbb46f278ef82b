#include <algorithm>

#include "diagnosis/rule.h"

namespace gpuvet::rules {
namespace {

bool bears_on_gpu(const std::string& folder) {
  return std::ranges::any_of(
      text::words("cuda cudnn tensorrt python conda"),
      [&](const std::string& word) { return text::contains(text::lower(folder), word); });
}

}  // namespace

// Windows gives a changed variable only to programs that start afterwards.
Claims stale_terminal(const Situation& situation) {
  const auto& windows = situation.machine.windows;
  if (!situation.is_about_machine() || situation.os() != Os::windows || !windows) return {};
  Lines lines;
  for (const auto& folder : windows->new_path_folders) {
    if (bears_on_gpu(folder))
      lines.push_back(say("terminal-variables-stale.missing", {{"folder", folder}}));
  }
  if (windows->new_cuda_path)
    lines.push_back(say("terminal-variables-stale.saved", {{"folder", *windows->new_cuda_path}}));
  if (lines.empty()) return {};
  return only({.code = Code::terminal_variables_stale,
               .summary = say("terminal-variables-stale.summary"),
               .evidence = lines,
               .remedy = say("terminal-variables-stale.fix")});
}

}  // namespace gpuvet::rules
