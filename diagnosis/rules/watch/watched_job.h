#pragma once

#include "catalog/words.h"
#include "core/facts/job_totals.h"
#include "diagnosis/situation.h"

namespace gpuvet {

// The facts of `watch`, as its rules and its checklist see them.
struct WatchedJob {
  // The situation has a watch.
  explicit WatchedJob(const Situation& situation);

  bool may_have_gpu() const;
  // By a signal, or with a status other than 0.
  bool ended_badly() const { return watch.signal || watch.exit_status.value_or(0) != 0; }

  const Watch& watch;
  const Machine& machine;
  JobTotals totals;
  bool gpu_expected;
  const Library* driver;  // As the job loaded it, or null.
  const Library* other_runtime;
};

// The package whose failure, or whose absence, the error of a failed job shows; or null.
const Examined* package_at_fault(const Situation& situation);
// "exit status 1", "signal 11"; empty where it has not ended.
Words ending_in_words(const Watch& watch);
// "python failed: KeyError: 3".
Words failure_in_words(const Watch& watch);
// "35%", "under 1%".
Words share_in_words(double share);
// "1.50 cores".
Words cores_in_words(double count);

}  // namespace gpuvet
