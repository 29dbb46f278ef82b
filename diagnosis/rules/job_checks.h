#pragma once

#include <string>
#include <vector>

#include "core/facts/job_totals.h"
#include "core/record/record.h"

namespace gpuvet {

// What was measured, a line for each kind of figure.
std::vector<Check> job_checks(const Watch& watch, const Machine& machine, const JobTotals& totals);

// By a signal, or with a status other than 0.
bool ended_badly(const Watch& watch);

// The words that these share with the job's findings.
std::string percent(double share);
std::string cores(double count);
std::string throttle_words(Throttle cause);

}  // namespace gpuvet
