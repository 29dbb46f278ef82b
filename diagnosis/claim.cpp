#include "diagnosis/claim.h"

namespace gpuvet {

Claims only(Claim claim) {
  Claims claims;
  claims.push_back(std::move(claim));
  return claims;
}

void add(Claims& claims, std::optional<Claim> claim) {
  if (claim) claims.push_back(*std::move(claim));
}

void add(Claims& claims, Claims more) {
  for (Claim& claim : more) claims.push_back(std::move(claim));
}

Claim about(const Framework& package, Stage stage, Claim claim) {
  claim.subject = {Subject::Kind::package, package.module};
  claim.stage = stage;
  if (package.dispensable) claim.at_most = Severity::note;
  if (!claim.layer && entry_of(claim.code).layer == Layer::package) claim.layer = layer_of(package);
  return claim;
}

Prediction gpu_trouble(std::vector<StepKind> steps) {
  using enum Signature;
  return {.kinds = {other, missing_library, missing_symbol, missing_version, bad_file,
                    narrow_dll_path, not_loaded, library_status, no_kernel_image, ptx_too_new,
                    crash, hang, wrong_result, fell_back, no_gpu},
          .when = Prediction::When::after_import,
          .steps = std::move(steps),
          .is_proof = false};
}

}  // namespace gpuvet
