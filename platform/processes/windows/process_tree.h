#pragma once

#include <map>
#include <string>

#include "platform/processes/job.h"

namespace gpuvet {

struct ProcessState {
  std::string name;
  ProcessId parent = 0;
  std::int64_t started = 0;  // Tells a process from a later one with the same id.
  double cpu_seconds = 0;
};

// Every running process, from one call that needs no right to any of them.
std::map<ProcessId, ProcessState> list_processes();

// Follows a process and its descendants.
class ProcessTree {
 public:
  // `known` are members whoever their parents are.
  JobUsage usage(const std::set<ProcessId>& known);

 private:
  std::map<ProcessId, ProcessState> members_;
  double departed_cpu_seconds_ = 0;
};

}  // namespace gpuvet
