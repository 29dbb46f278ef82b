#include <algorithm>

#include "diagnosis/rule.h"
#include "diagnosis/rules/loading/load_claims.h"

namespace gpuvet::rules {
namespace {

bool is_damaged_installation(const LoadProblem& problem) {
  return problem.deleted || !problem.requirement.empty() ||
         (problem.fault == LoadFault::damaged && !problem.package.empty());
}

// A damaged installation is an error on any machine; an absent library only where a GPU is used.
Claims gpu_use_loads_of(const Situation& situation, const Examined& package) {
  Severity severity = package.run.used_gpu ? Severity::warning : package.gpu_severity();
  if (std::ranges::any_of(package.on_gpu_use.problems, is_damaged_installation))
    severity = Severity::error;
  Claims claims = load_claims(situation, package, Stage::gpu_use, package.on_gpu_use);
  for (Claim& claim : claims) {
    claim.severity = severity;
    claim.evidence.push_back(say("load.on-gpu-only", {{"name", package.name}}));
    if (severity == Severity::error) claim.predicts.push_back(gpu_trouble());
  }
  return claims;
}

}  // namespace

// The libraries that a package opens by name once it uses a GPU.
Claims gpu_use_loads(const Situation& situation) {
  return of_each_package(situation, gpu_use_loads_of);
}

}  // namespace gpuvet::rules
