#pragma once

#include "diagnosis/claim.h"
#include "diagnosis/situation.h"

namespace gpuvet {

// An error for each library that stops a load, with the failures that it would give.
Claims load_claims(const Situation& situation, const LoadPrediction& prediction);

// The same for a load in one package's process.
Claims load_claims(const Situation& situation, const Examined& package, Stage stage,
                   const LoadPrediction& prediction);

// How a real load with this problem fails.
Prediction failure_from(const LoadProblem& problem);

// A warning for each deleted library whose place another copy has taken.
Claims replacement_claims(const Situation& situation, const LoadPrediction& prediction);

}  // namespace gpuvet
