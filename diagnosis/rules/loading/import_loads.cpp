
#include "diagnosis/rule.h"
#include "diagnosis/rules/loading/load_claims.h"

namespace gpuvet::rules {
namespace {

Claims import_loads_of(const Situation& situation, const Examined& package) {
  Claims claims = load_claims(situation, package, Stage::import, package.on_import);
  for (Claim& claim : claims) {
    // An old runtime crashes at the first lock of a mutex, which may come long after the import.
    if (claim.code == Code::vc_runtime_too_old && package.run.imported()) {
      claim.severity = Severity::warning;
      claim.evidence.push_back(say("vc-runtime-too-old.later", {{"name", package.name}}));
      continue;
    }
    // Some keep the loader's error until the library is first used.
    claim.refuted_by_import = !package.run.imported() || !package.fails_with(Signature::not_loaded);
    // Some extensions hide the loader's error, and then miss their own operators.
    claim.predicts.push_back({{Signature::missing_operator}, {package.module}});
  }
  return claims;
}

}  // namespace

// The libraries that a package loads as it is imported.
Claims import_loads(const Situation& situation) {
  return of_each_package(situation, import_loads_of);
}

}  // namespace gpuvet::rules
