#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "core/facts/watch.h"
#include "platform/processes/job.h"
#include "probes/watch/attribution.h"

namespace gpuvet {

// Builds the timeline of a job, sample by sample, in bounded memory.
class Recorder {
 public:
  // `start` is the job's usage when the watch began.
  Recorder(Watch& watch, JobUsage start) : watch_(watch), before_(std::move(start)) {}

  void add(double at, const JobUsage& usage, const GpuReading& reading);
  // The paths of the GPU libraries that any of the job's processes was seen to have loaded.
  const std::set<std::string>& libraries() const { return libraries_; }

 private:
  struct Process {
    double first_seen = 0;
    double last_seen = 0;
    double next_look = 0;
    int failed_looks = 0;
    bool was_read = false;
  };

  void follow_processes(double at, const std::set<ProcessId>& running);
  void look_at_libraries(double at, ProcessId id, Process& process);
  void look_for_strangers(const GpuReading& reading);

  Watch& watch_;
  JobUsage before_;
  std::map<ProcessId, Process> processes_;
  std::set<std::string> libraries_;
  std::map<ProcessId, int> unseen_clients_;  // With their sightings in a row.
  bool loaded_driver_ = false;
  bool unreadable_ = false;
};

}  // namespace gpuvet
