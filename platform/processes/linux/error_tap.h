#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "platform/files/temporary_folder.h"
#include "platform/linux/descriptor.h"

namespace gpuvet {

// Lets gpuvet read the end of what a job writes to stderr. A file is read back. A pipe is relayed,
// by a process that stays for as long as anything writes. A terminal can be neither, as programs
// read keys from it, so there a start-up hook saves Python's last exception.
class ErrorTap {
 public:
  ErrorTap();

  // In the job's process, between fork and exec.
  void connect_job() const;
  // In gpuvet's, after the fork.
  void let_go() { job_side_.reset(); }
  // Once, after the job has ended.
  std::string tail();

 private:
  void start_relay(const Descriptor& source);

  Descriptor job_side_;
  Descriptor relay_;
  bool takes_stdout_ = false;
  off_t file_start_ = -1;
  std::optional<TemporaryFolder> hook_folder_;
};

}  // namespace gpuvet
