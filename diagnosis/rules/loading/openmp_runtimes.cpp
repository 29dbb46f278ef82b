#include <algorithm>

#include "core/base/path.h"
#include "diagnosis/remedies/installer.h"
#include "diagnosis/rule.h"

namespace gpuvet::rules {
namespace {

bool has_conda_mkl(const Situation& situation) {
  const Package* mkl = situation.installed("mkl");
  return mkl != nullptr && mkl->installer == "conda";
}

Claim two_runtimes(const Situation& situation, const Words& summary) {
  Claim claim{Code::openmp_duplicate, summary};
  for (const Library& runtime : situation.facts.surroundings.openmp_runtimes) {
    claim.evidence.push_back(evidence::found(
        say("load.from", {{"what", runtime.path.value_or("")},
                          {"package", situation.name_and_version(runtime.package)}})));
  }
  claim.remedy = has_conda_mkl(situation)
                     ? Installer(situation)
                           .install({"libblas=*=*openblas", "numpy"}, "conda")
                           .introduced_by(say("openmp-duplicate.fix-conda"))
                     : Remedy(say("openmp-duplicate.fix")).then(say("openmp-duplicate.no-fix"));
  return claim;
}

Claims seen_in_run(const Situation& situation, const Examined& package) {
  if (!package.fails_with(Signature::two_openmp)) return {};
  Claim claim = two_runtimes(situation, say("openmp-duplicate.summary"));
  claim.evidence.push_back(say("openmp-duplicate.printed"));
  claim.predicts = {{{Signature::two_openmp}}};
  return only(about(package, Stage::none, std::move(claim)));
}

// On Windows torch loads its copy by its path and MKL finds conda's, so both start.
bool is_at_risk(const Situation& situation) {
  const auto in_folder = [&](std::string_view name) {
    return std::ranges::any_of(
        situation.facts.surroundings.openmp_runtimes, [&](const Library& runtime) {
          return runtime.name == "libiomp5md.dll" &&
                 path::filename(path::parent(runtime.path.value_or(""))) == name;
        });
  };
  return in_folder("lib") && in_folder("bin") && situation.installed("torch") != nullptr &&
         has_conda_mkl(situation);
}

}  // namespace

// Two of Intel's or LLVM's OpenMP runtimes in one process.
Claims openmp_runtimes(const Situation& situation) {
  Claims claims = of_each_package(situation, seen_in_run);
  if (!claims.empty() || !is_at_risk(situation)) return claims;
  Claim risk = two_runtimes(situation, say("openmp-duplicate.summary-risk"));
  risk.severity = Severity::warning;
  return only(std::move(risk));
}

}  // namespace gpuvet::rules
