#include "diagnosis/rule.h"
#include "diagnosis/rules/environment/tight_limits.h"

namespace gpuvet::rules {
namespace {

Claims process_limits_of(const Situation& situation, const Examined& package) {
  using enum Signature;
  const bool is_proof = package.fails_with(no_memory) || package.fails_with(no_threads);
  const Lines limits = package.fails_with(no_memory) ? memory_limits_of(situation.machine)
                                                     : tight_limits_of(situation.machine);
  // A library that cannot start a thread often just aborts, or waits for it.
  if (limits.empty() || (!is_proof && !package.fails_with(crash) && !package.fails_with(hang)))
    return {};
  return only(
      about(package, package.import_failed() ? Stage::import : Stage::gpu_use,
            {.code = Code::process_limit,
             .summary = say("process-limit.summary",
                            {{"name", package.name}, {"limits", list_of(Joint::all, limits)}}),
             .remedy = say("process-limit.fix"),
             .severity = Severity::note,
             .predicts = {{.kinds = {package.failure->kind}, .is_proof = is_proof}}}));
}

}  // namespace

// A limit on memory or threads that stops a package, or that kept gpuvet from looking.
Claims process_limits(const Situation& situation) {
  Claims claims = of_each_package(situation, process_limits_of);
  if (!situation.machine.limits.hid_files) return claims;
  Lines lines;
  for (const Words& limit : memory_limits_of(situation.machine))
    lines.push_back(evidence::found(limit));
  claims.push_back({Code::libraries_not_read, say("libraries-not-read.summary"), lines,
                    say("libraries-not-read.fix")});
  return claims;
}

}  // namespace gpuvet::rules
