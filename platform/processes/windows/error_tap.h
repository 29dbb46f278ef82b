#pragma once

#include <memory>
#include <string>

#include "platform/windows/win32.h"

namespace gpuvet {

// Lets gpuvet read the end of what a job writes to stderr. A console or a file is read back, and
// anything else is relayed by a thread.
class ErrorTap {
 public:
  // Puts the relay's pipe in the place of the handles that it serves.
  explicit ErrorTap(STARTUPINFOW& startup);

  // Once the job has started.
  void let_go() { job_side_.reset(); }
  std::string tail() const;

 private:
  struct Relay;

  HANDLE errors_;
  Handle job_side_;
  std::shared_ptr<Relay> relay_;
  LONGLONG start_ = 0;  // The size of the file, or the console's row.
};

}  // namespace gpuvet
