#include "diagnosis/rule.h"
#include "diagnosis/rules/loading/load_claims.h"

namespace gpuvet::rules {
namespace {

Claims failed_loads_of(const Situation& situation, const Examined& package) {
  if (!package.failure) return {};
  Claims claims =
      load_claims(situation, package, package.import_failed() ? Stage::import : Stage::gpu_use,
                  package.on_failure);
  for (Claim& claim : claims) {
    claim.predicts.push_back(gpu_trouble());
    if (package.fails_with(Signature::no_gpu)) claim.severity = package.gpu_severity();
  }
  return claims;
}

}  // namespace

// The loads that failed in the real run, and that the files alone did not show.
Claims failed_loads(const Situation& situation) {
  return of_each_package(situation, failed_loads_of);
}

}  // namespace gpuvet::rules
