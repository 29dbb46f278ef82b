#pragma once

#include <map>
#include <optional>
#include <string>

#include "platform/linux/proc_files.h"
#include "platform/processes/job.h"

namespace gpuvet {

std::optional<ProcessState> read_process(ProcessId id);

// Follows a process and its descendants. An unrelated process is read once, when it first appears.
class ProcessTree {
 public:
  // With `helper_names`, this process adopts orphans: its children are members unless so named.
  ProcessTree(ProcessId root, text::Strings helper_names);

  JobUsage usage();

 private:
  void refresh_members();
  void add_new_processes();
  bool belongs(const ProcessState& process) const;

  ProcessId root_;
  text::Strings helper_names_;
  std::map<ProcessId, ProcessState> members_;
  std::map<ProcessId, double> wait_seconds_;
  std::set<ProcessId> listed_;
  double departed_cpu_seconds_ = 0;
  double departed_wait_seconds_ = 0;
};

}  // namespace gpuvet
