#pragma once

#include <vector>

#include "diagnosis/resolve/resolve.h"

// Fixes that change the search for libraries are tried in the model.
namespace gpuvet {

// The changes that are worth a Trial.
std::vector<std::vector<PathChange>> changes_to_try(const Facts& facts);

// Says in each cause how the trial of its remedy went, and withdraws one that does not help.
void add_trial_results(const Situation& situation, const std::vector<Rule>& rules, Causes& causes);

}  // namespace gpuvet
