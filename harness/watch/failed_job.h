#pragma once

#include "core/facts/facts.h"
#include "platform/host.h"

namespace gpuvet {

// Reads the environment of a job that has failed, where it is a Python one. Nothing is run: the
// job's own error takes the place of a real run.
void survey_failed_job(const Host& host, const text::Strings& command, Facts& facts);

}  // namespace gpuvet
