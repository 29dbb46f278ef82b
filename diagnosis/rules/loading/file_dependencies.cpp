
#include "diagnosis/rule.h"
#include "diagnosis/rules/loading/load_claims.h"

namespace gpuvet::rules {

// The one file of `deps`.
Claims file_dependencies(const Situation& situation) {
  if (!situation.facts.dependencies) return {};
  const LoadPrediction prediction = dependencies_in(situation.facts);
  LoadPrediction certain = prediction;
  LoadPrediction doubtful;
  LoadPrediction left_to_package;
  certain.problems.clear();
  for (const LoadProblem& problem : prediction.problems) {
    // Seen alone, a plug-in lacks the symbols that the program which loads it will supply.
    const bool in_doubt = situation.python == nullptr &&
                          problem.fault == LoadFault::missing_symbol && problem.library.empty();
    LoadPrediction& group = in_doubt ? doubtful : certain;
    (problem.has_copy_in_package() ? left_to_package : group).problems.push_back(problem);
  }
  Claims claims = load_claims(situation, certain);
  for (Claim& claim : load_claims(situation, doubtful)) {
    claim.severity = Severity::warning;
    claim.remedy = say("deps.fix-doubtful");
    claims.push_back(std::move(claim));
  }
  for (Claim& claim : load_claims(situation, left_to_package)) {
    claim.severity = Severity::warning;
    claim.remedy = Remedy(say("deps.fix-package")).or_else(claim.remedy);
    claims.push_back(std::move(claim));
  }
  add(claims, replacement_claims(situation, prediction));
  return claims;
}

}  // namespace gpuvet::rules
