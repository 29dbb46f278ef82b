#pragma once

#include <optional>

#include "diagnosis/resolve/resolve.h"

namespace gpuvet {

// A Verdict of the record, in no language yet.
struct Conclusion {
  VerdictStatus status = VerdictStatus::unknown;
  Words summary;
};

// `broken`, with the first error as its summary; nothing where there is no error.
std::optional<Conclusion> broken_by(const Causes& causes);

// Of `check` and `bench`.
Conclusion machine_verdict(const Situation& situation, const Causes& causes);
// Of `deps`, which says nothing of the GPU.
Conclusion file_verdict(const LoadPrediction& prediction, const Causes& causes);

// Of `watch`, where the job failed.
Conclusion failed_job_verdict(const Situation& situation, const Causes& causes);

}  // namespace gpuvet
