#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/fields.h"
#include "core/facts/measurement.h"

namespace gpuvet {

GPUVET_ENUM(JobVerdict, unknown, on_gpu, starved, cpu_only, idle, failed)

// A job from the end of the sample before to `at`. A share is of that time, from 0 to 1.
struct JobSample {
  double at = 0;
  double cpu_cores = 0;
  double cpu_wait_cores = 0;    // Ready to run, with no core free. Linux only.
  std::optional<bool> context;  // Absent where the driver was not heard, or lists no processes.
  std::optional<double> gpu_share;
  std::optional<std::uint64_t> gpu_memory_bytes;
  std::optional<double> device_share;  // Of every program: on the job's GPU, or else the busiest.
  bool throttled = false;
  GPUVET_FIELDS(at, cpu_cores, cpu_wait_cores, context, gpu_share, gpu_memory_bytes, device_share,
                throttled)
};

// A GPU on which the job had a context.
struct JobGpu {
  int index = 0;
  std::string name;
  std::uint64_t memory_bytes = 0;
  GPUVET_FIELDS(index, name, memory_bytes)
};

// What `gpuvet watch` saw of a program and its children. See docs/watch.md.
struct Watch {
  JobVerdict verdict = JobVerdict::unknown;  // No fact: the diagnosis sets it.
  std::string program;                       // Without its arguments, which may hold secrets.
  std::int64_t pid = 0;
  std::optional<int> exit_status;  // Of a command that gpuvet started, unless a signal ended it.
  std::optional<int> signal;
  double seconds = 0;
  int processes = 0;  // That were seen, in all.
  bool libraries_read = false;
  bool ids_hidden = false;  // The driver's process ids may not be the ones that gpuvet sees.
  bool strangers = false;   // The driver listed a process that gpuvet cannot see.
  std::vector<JobGpu> gpus;
  std::vector<std::string> sources;                 // Of the job's GPU figures.
  std::map<std::string, double> throttled_seconds;  // By the name of a Throttle.
  std::string sampler_trouble;                      // Why the driver was not, or no longer, heard.
  std::vector<JobSample> timeline;
  std::vector<std::int64_t> left_running;  // Processes that outlived the program.
  bool stopped = false;                    // Ctrl-C or a request to end came while it ran.
  std::string error_output;                // The end of its stderr, where it failed.
  GPUVET_FIELDS(verdict, program, pid, exit_status, signal, seconds, processes, libraries_read,
                ids_hidden, strangers, gpus, sources, throttled_seconds, sampler_trouble, timeline,
                left_running, stopped, error_output)

  // It ended badly, and not because somebody stopped it.
  bool failed() const;
};

}  // namespace gpuvet
