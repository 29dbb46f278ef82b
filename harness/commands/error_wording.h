#pragma once

#include <map>
#include <mutex>

#include "diagnosis/compare/compared_run.h"

namespace gpuvet {

// A comparison quotes its records' errors in either language, whichever they were saved in.
class ErrorWording {
 public:
  // Threads may call it at once.
  void word_in_both(compare::Run& run, const Record& record);

 private:
  std::mutex mutex_;
  // By the summaries as saved. Wording them takes a whole diagnosis, and a fleet shares its errors.
  std::map<text::Strings, Lines> known_;
};

}  // namespace gpuvet
