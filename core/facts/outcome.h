#pragma once

#include <string>

#include "core/base/fields.h"

namespace gpuvet {

// `skipped` was left out on purpose; `unknown` was wanted and could not be found out.
GPUVET_ENUM(Outcome, skipped, passed, failed, crashed, timed_out, unknown)

constexpr bool is_failure(Outcome outcome) {
  return outcome == Outcome::failed || outcome == Outcome::crashed || outcome == Outcome::timed_out;
}

// How a child process that ran foreign code ended.
struct WorkerRun {
  Outcome outcome = Outcome::skipped;  // `unknown` where it could not be started.
  std::string ending;                  // Such as "was killed by SIGABRT", unless it passed.
  std::string printed;                 // The end of what the foreign code wrote to stdout.
  std::string errors;                  // The same for stderr.
  double seconds = 0;
  GPUVET_FIELDS(outcome, ending, printed, errors, seconds)
};

}  // namespace gpuvet
