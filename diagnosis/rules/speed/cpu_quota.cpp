#include <algorithm>
#include <cmath>

#include "diagnosis/rule.h"

namespace gpuvet::rules {

// More threads than the container's quota of CPU time serves.
Claims cpu_quota(const Situation& situation) {
  const Machine& machine = situation.machine;
  if (!situation.is_about_machine() || !machine.cpu.quota_cores || !machine.root.empty()) return {};
  const auto allowed = static_cast<int>(std::ceil(std::clamp(*machine.cpu.quota_cores, 0.0, 1e6)));
  const std::string value = "=" + std::to_string(allowed);
  text::Strings settings{"OMP_NUM_THREADS" + value};
  Lines lines;
  bool any_is_set = false;
  for (const std::string name : {"OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"}) {
    const auto variable = machine.variables.find(name);
    if (variable == machine.variables.end()) continue;
    any_is_set = true;
    if (text::to_integer(variable->second) <= allowed) continue;
    lines.push_back(evidence::found(name + "=" + variable->second));
    add_once(settings, name + value);
  }
  for (const Measurement& row : situation.facts.measurements) {
    if (row.threads > allowed)
      add_once(lines, say("threads-over-quota.ran",
                          {{"backend", row.backend}, {"threads", *row.threads}}));
  }
  const bool is_seen = !lines.empty();
  if (!is_seen) {
    if (any_is_set || machine.cpu.logical_cores <= 2 * allowed) return {};
    lines.push_back(say("threads-over-quota.unlimited", {{"cores", machine.cpu.logical_cores}}));
  }
  lines.push_back(
      say("threads-over-quota.quota", {{"cores", with_digits(*machine.cpu.quota_cores)}}));
  return only({.code = Code::threads_over_quota,
               .summary = is_seen ? say("threads-over-quota.summary")
                                  : say("threads-over-quota.summary-risk"),
               .evidence = lines,
               .remedy = say("threads-over-quota.fix",
                             {{"allowed", allowed}, {"settings", list_of(Joint::all, settings)}}),
               .severity = is_seen ? Severity::warning : Severity::note});
}

}  // namespace gpuvet::rules
