
#include "diagnosis/rule.h"
#include "diagnosis/rules/loading/load_claims.h"

namespace gpuvet::rules {
namespace {

Claims stand_ins_of(const Situation& situation, const Examined& package) {
  Claims claims = replacement_claims(situation, package.on_import);
  add(claims, replacement_claims(situation, package.on_gpu_use));
  // It can break the import too, and a package that lost one file may have lost others.
  using enum Signature;
  const Prediction at_import{.kinds = {missing_library, missing_symbol, missing_version, not_loaded,
                                       dll_initialisation, crash},
                             .is_proof = false};
  for (Claim& claim : claims) {
    claim = about(package, Stage::gpu_use, std::move(claim));
    claim.predicts = {gpu_trouble(), at_import};
  }
  return claims;
}

}  // namespace

// Where a stand-in for a deleted library is in the process that fails, the deletion is the cause.
Claims stand_ins(const Situation& situation) { return of_each_package(situation, stand_ins_of); }

}  // namespace gpuvet::rules
