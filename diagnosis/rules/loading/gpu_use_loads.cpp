#include <algorithm>

#include "catalog/tables/nvidia_libraries.h"
#include "diagnosis/remedies/other_build.h"
#include "diagnosis/rule.h"
#include "diagnosis/rules/loading/load_claims.h"

namespace gpuvet::rules {
namespace {

bool is_damaged_installation(const LoadProblem& problem) {
  return problem.deleted || !problem.requirement.empty() ||
         (problem.fault == LoadFault::damaged && !problem.package.empty());
}

bool is_absent_cuda_library(const LoadProblem& problem) {
  return problem.fault == LoadFault::not_found && !problem.deleted &&
         nvidia_product_of(problem.library);
}

bool is_in_a_wheel(const LoadProblem& problem) {
  return !problem.other_copies.empty() &&
         text::contains(problem.other_copies.front().path, "nvidia");
}

// Where one extra brings all the CUDA libraries that are absent, they are one claim.
Claims as_one(const Situation& situation, const Examined& package, Claims claims) {
  const auto& problems = package.on_gpu_use.problems;
  const Remedy extra = cuda_extra(situation, package);
  if (claims.empty() || extra.empty() || !std::ranges::all_of(problems, is_absent_cuda_library))
    return claims;
  Claim all = claims.front();
  text::Strings absent;
  for (const LoadProblem& problem : problems) {
    absent.push_back(problem.library);
    all.predicts.push_back(failure_from(problem));
  }
  all.summary = say("library-not-found.summary-cuda", {{"name", package.name},
                                                       {"libraries", list_of(Joint::all, absent)},
                                                       {"cuda", package.cuda_version->major()}});
  all.remedy = extra;
  if (!package.has(Trait::preloads_wheels)) return only(std::move(all));
  const Words preload = say("library-not-found.preload", {{"module", package.module}});
  all.remedy = extra.then(say("remedy.then", {{"step", preload}}));
  if (std::ranges::all_of(problems, is_in_a_wheel)) {
    all.at_most = Severity::warning;
    all.summary = say("library-not-found.summary-preload", {{"name", package.name}});
    all.remedy = preload;
  }
  return only(std::move(all));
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
  return as_one(situation, package, std::move(claims));
}

}  // namespace

// The libraries that a package opens by name once it uses a GPU.
Claims gpu_use_loads(const Situation& situation) {
  return of_each_package(situation, gpu_use_loads_of);
}

}  // namespace gpuvet::rules
