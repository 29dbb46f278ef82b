#include "diagnosis/rules/environment/tight_limits.h"

#include "core/base/lists.h"

namespace gpuvet {

Lines memory_limits_of(const Machine& machine) {
  const ProcessLimits& limits = machine.limits;
  Lines lines;
  if (const auto bytes = limits.address_space_bytes)
    lines.push_back(say("process-limit.address-space", {{"size", text::bytes(*bytes)}}));
  if (const auto bytes = limits.data_bytes)
    lines.push_back(say("process-limit.data", {{"size", text::bytes(*bytes)}}));
  return lines;
}

Lines tight_limits_of(const Machine& machine) {
  // Each of several libraries starts a thread for each core.
  const auto enough = 256 + 8 * static_cast<std::uint64_t>(machine.cpu.logical_cores);
  const ProcessLimits& limits = machine.limits;
  Lines lines;
  if (limits.user_threads.value_or(enough) < enough)
    lines.push_back(say("process-limit.user-threads", {{"count", *limits.user_threads}}));
  if (limits.container_threads.value_or(enough) < enough)
    lines.push_back(say("process-limit.container-threads", {{"count", *limits.container_threads}}));
  append(lines, memory_limits_of(machine));
  return lines;
}

}  // namespace gpuvet
