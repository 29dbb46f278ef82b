#pragma once

// What the text of the files in /proc says. A process chooses its own name and its files' names.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/text.h"
#include "platform/processes/job.h"

namespace gpuvet {

struct ProcessState {
  std::string name;
  bool ended = false;
  ProcessId parent = 0;
  std::int64_t started = 0;  // Tells a process from a later one with the same id.
  double cpu_seconds = 0;    // With the children that it has waited for.
};

// /proc/<id>/stat.
std::optional<ProcessState> process_in_stat(std::string_view line);
// /proc/<id>/schedstat, which is of the main thread. The kernel may be built without it.
double wait_seconds_in_schedstat(std::string_view line);
// /proc/<id>/maps.
text::Strings libraries_in_maps(std::string_view maps);
// /proc/stat: the time that these cores spent in user, nice and system mode.
double busy_seconds_in_stat(std::string_view table, const std::vector<int>& cores);

}  // namespace gpuvet
