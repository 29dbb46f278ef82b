#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/base/lists.h"
#include "core/base/shell.h"
#include "core/facts/throttling.h"
#include "diagnosis/rule.h"
#include "diagnosis/rules/speed/gpu_rows.h"

namespace gpuvet::rules {
namespace {

constexpr double lowered_power_limit = 0.9;

Words power_limit_in_words(const Conditions& seen) {
  if (!seen.power_limit_watts) return {};
  const std::string watts = with_decimals(*seen.power_limit_watts);
  const auto& usual = seen.default_power_limit_watts;
  return usual ? say("throttle.power-and-default",
                     {{"watts", watts}, {"usual", with_decimals(*usual)}})
               : say("throttle.power", {{"watts", watts}});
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
  const Words heat = seen.celsius
                         ? say("throttle.temperature", {{"celsius", with_decimals(*seen.celsius)}})
                         : Words();
  // A short report has room for only one of the two.
  Lines rest{heat, power_limit_in_words(seen)};
  if (reason == Throttle::power_cap) std::ranges::reverse(rest);
  std::erase(rest, Words());
  append(lines, std::move(rest));
  return lines;
}

bool has_lowered_limit(const Conditions& seen) {
  return seen.power_limit_watts &&
         *seen.power_limit_watts < lowered_power_limit * seen.default_power_limit_watts.value_or(0);
}

bool has_one_lowered_limit_everywhere(const Situation& situation) {
  std::set<int> lowered;
  std::set<std::optional<double>> defaults;
  for (const Measurement& row : situation.facts.measurements) {
    if (!row.device_index || !row.conditions || !has_lowered_limit(*row.conditions)) continue;
    lowered.insert(*row.device_index);
    defaults.insert(row.conditions->default_power_limit_watts);
  }
  const Driver& driver = situation.machine.driver;
  return defaults.size() == 1 &&
         lowered.size() >= std::max(driver.cuda.answer.gpus.size(), driver.nvml.answer.gpus.size());
}

// Without -i, nvidia-smi sets the limit of every GPU. Its indices are not CUDA's.
std::string restoring_command(const Situation& situation, const Measurement& row) {
  const Machine& machine = situation.machine;
  const Gpu* gpu = find_by(machine.driver.cuda.answer.gpus, &Gpu::index, *row.device_index);
  const bool chooses =
      gpu != nullptr && !gpu->pci_address.empty() && !has_one_lowered_limit_everywhere(situation);
  return fmt::format("nvidia-smi{} -pl {}",
                     chooses ? " -i " + shell::quote(machine.shell, gpu->pci_address) : "",
                     with_decimals(*row.conditions->default_power_limit_watts));
}

Claim claim_for(const Situation& situation, const std::string& gpu, const Measurement& row,
                Throttle reason) {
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
  if (has_lowered_limit(seen)) {
    return {Code::gpu_power_limited, say("gpu-power-limited.summary", {{"gpu", gpu}}), lines,
            run(say("gpu-power-limited.fix"), restoring_command(situation, row))
                .or_else(say("gpu-power-limited.fix-laptop"))};
  }
  const Words summary = draws_little(row)
                            ? say("gpu-power-limited.summary-starved",
                                  {{"gpu", gpu}, {"watts", with_decimals(*seen.watts)}})
                            : say("gpu-power-limited.summary-usual", {{"gpu", gpu}});
  if (!is_starved(row)) return {Code::gpu_power_limited, summary, lines, {}, Severity::note};
  return {Code::gpu_power_limited, summary, lines,
          Remedy(say("gpu-power-limited.fix-laptop")).or_else(say("gpu-power-brake.fix"))};
}

Claims gpu_throttling_of(const Situation& situation, const GpuRows& gpu) {
  Claims claims;
  for (const Throttle reason : {Throttle::heat, Throttle::hardware, Throttle::power_cap}) {
    const Measurement* row = gpu.highest([&](const Measurement& one) {
      const bool is_explained =
          reason == Throttle::power_cap && is_braked(one) && !has_lowered_limit(*one.conditions);
      return is_held_back(one, reason) && !is_explained ? throttled_share(one, reason) : 0;
    });
    if (row != nullptr) claims.push_back(claim_for(situation, gpu.name, *row, reason));
  }
  return claims;
}

}  // namespace

// The reasons that the driver gave for a lower clock.
Claims gpu_throttling(const Situation& situation) {
  std::map<std::string, double> lowest_clocks;
  Claims claims = of_each_gpu(situation, [&](const GpuRows& gpu) {
    const auto clock_of = [](const Measurement* row) { return share_of_clock(*row); };
    lowest_clocks[gpu.subject.name] = clock_of(std::ranges::min(gpu.rows, {}, clock_of));
    return gpu_throttling_of(situation, gpu);
  });
  // Cards with one fault make one finding, which shows the readings of the first.
  std::ranges::stable_sort(claims, {},
                           [&](const Claim& one) { return lowest_clocks.at(one.subject.name); });
  return claims;
}

}  // namespace gpuvet::rules
