#include <algorithm>

#include "diagnosis/rule.h"
#include "diagnosis/rules/watch/watched_job.h"

namespace gpuvet::rules {

Claims job_throttling(const Situation& situation) {
  if (!situation.facts.watch) return {};
  const WatchedJob job(situation);
  Claims claims;
  for (const auto& [name, seconds] : job.watch.throttled_seconds) {
    const double share = std::min(seconds / job.totals.context_seconds, 1.0);
    if (share < 0.1) continue;
    const Throttle cause = enum_named<Throttle>(name).value_or(Throttle::hardware);
    const Words reason = say("throttle-reason." + name_of(cause));
    claims.push_back(
        {.code = Code::job_throttled,
         .summary =
             say("job-throttled.summary", {{"reason", reason}, {"share", share_in_words(share)}}),
         .remedy = say("throttle-fix." + name_of(cause)),
         // A healthy GPU at full load sits at its power limit.
         .severity = cause == Throttle::power_cap ? Severity::note : Severity::warning});
  }
  return claims;
}

}  // namespace gpuvet::rules
