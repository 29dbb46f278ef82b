#include "core/facts/throttling.h"
#include "diagnosis/rule.h"
#include "diagnosis/rules/speed/gpu_rows.h"

namespace gpuvet::rules {
namespace {

constexpr double telling_share = 0.2;
constexpr double telling_readings = 2.5;
constexpr double lowered_power_limit = 0.9;

bool is_held_back(const Measurement& row, Throttle reason) {
  const double share = throttled_share(row, reason);
  return share >= telling_share && share * row.conditions->readings >= telling_readings &&
         clock_confirms(*row.conditions, reason, share);
}

Lines readings_of(const Measurement& row, Throttle reason) {
  const Conditions& seen = *row.conditions;
  Lines lines{say("throttle.found", {{"percent", with_decimals(100 * throttled_share(row, reason))},
                                     {"count", seen.readings},
                                     {"workload", name_of(row.workload)},
                                     {"backend", row.implementation}})};
  if (seen.clock_mhz && seen.max_clock_mhz)
    lines.push_back(say("throttle.clock", {{"clock", with_decimals(*seen.clock_mhz)},
                                           {"most", with_decimals(*seen.max_clock_mhz)}}));
  if (seen.celsius)
    lines.push_back(say("throttle.temperature", {{"celsius", with_decimals(*seen.celsius)}}));
  if (!seen.power_limit_watts) return lines;
  const std::string watts = with_decimals(*seen.power_limit_watts);
  const auto& usual = seen.default_power_limit_watts;
  lines.push_back(usual ? say("throttle.power-and-default",
                              {{"watts", watts}, {"usual", with_decimals(*usual)}})
                        : say("throttle.power", {{"watts", watts}}));
  return lines;
}

// A short row can read a low mean power at the limit, but not so low a clock too.
bool is_starved(const Conditions& seen) {
  return seen.watts && *seen.watts < seen.power_limit_watts.value_or(0) / 2 && seen.clock_mhz &&
         *seen.clock_mhz < seen.max_clock_mhz.value_or(0) / 3;
}

Claim claim_for(const std::string& gpu, const Measurement& row, Throttle reason) {
  const Conditions& seen = *row.conditions;
  const Lines lines = readings_of(row, reason);
  if (reason == Throttle::heat && is_cool(seen)) {
    return {Code::gpu_too_hot, say("gpu-too-hot.summary-cool", {{"gpu", gpu}}), lines,
            say("gpu-too-hot.fix-cool")};
  }
  if (reason == Throttle::heat) {
    return {Code::gpu_too_hot, say("gpu-too-hot.summary", {{"gpu", gpu}}), lines,
            say("gpu-too-hot.fix")};
  }
  if (reason == Throttle::hardware) {
    // nvml.h names heat among the causes of this reason.
    const bool is_hot = seen.celsius && !is_cool(seen);
    return {Code::gpu_power_brake, say("gpu-power-brake.summary", {{"gpu", gpu}}), lines,
            is_hot ? say("gpu-power-brake.fix-hot") : say("gpu-power-brake.fix")};
  }
  const double usual = seen.default_power_limit_watts.value_or(0);
  if (seen.power_limit_watts && *seen.power_limit_watts < lowered_power_limit * usual) {
    return {Code::gpu_power_limited, say("gpu-power-limited.summary", {{"gpu", gpu}}), lines,
            run(say("gpu-power-limited.fix"), "nvidia-smi -pl " + with_decimals(usual))
                .or_else(say("gpu-power-limited.fix-laptop"))};
  }
  if (is_starved(seen)) {
    return {Code::gpu_power_limited,
            say("gpu-power-limited.summary-starved",
                {{"gpu", gpu}, {"watts", with_decimals(*seen.watts)}}),
            lines, Remedy(say("gpu-power-limited.fix-laptop")).or_else(say("gpu-power-brake.fix"))};
  }
  return {Code::gpu_power_limited,
          say("gpu-power-limited.summary-usual", {{"gpu", gpu}}),
          lines,
          {},
          Severity::note};
}

Claims gpu_throttling_of(const GpuRows& gpu) {
  Claims claims;
  for (const Throttle reason : {Throttle::heat, Throttle::hardware, Throttle::power_cap}) {
    const Measurement* row = gpu.highest([&](const Measurement& one) {
      return is_held_back(one, reason) ? throttled_share(one, reason) : 0;
    });
    if (row != nullptr) claims.push_back(claim_for(gpu.name, *row, reason));
  }
  return claims;
}

}  // namespace

// The reasons that the driver gave for a lower clock.
Claims gpu_throttling(const Situation& situation) {
  return of_each_gpu(situation, gpu_throttling_of);
}

}  // namespace gpuvet::rules
