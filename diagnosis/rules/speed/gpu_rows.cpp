#include "diagnosis/rules/speed/gpu_rows.h"

#include <functional>
#include <map>

#include "core/facts/throttling.h"
#include "core/facts/tried_gpus.h"

namespace gpuvet {

const Measurement* GpuRows::highest(const std::function<double(const Measurement&)>& score) const {
  const Measurement* best = nullptr;
  double best_score = 0;
  for (const Measurement* row : rows) {
    const double value = row->conditions ? score(*row) : 0;
    if (value <= best_score) continue;
    best = row;
    best_score = value;
  }
  return best;
}

Claims of_each_gpu(const Situation& situation, const std::function<Claims(const GpuRows&)>& judge) {
  if (!situation.gpu_expected) return {};
  std::map<int, GpuRows> gpus;
  for (const Measurement& row : situation.facts.measurements) {
    if (!row.device_index || !row.rate || !row.seconds) continue;
    GpuRows& gpu = gpus[*row.device_index];
    gpu.subject = {Subject::Kind::gpu, std::to_string(*row.device_index)};
    gpu.name = numbered_gpu(*row.device_index, row.device_name);
    gpu.rows.push_back(&row);
  }
  Claims claims;
  for (const auto& [index, gpu] : gpus) {
    for (Claim& claim : judge(gpu)) claims.emplace_back(std::move(claim)).subject = gpu.subject;
  }
  return claims;
}

double throttled_share(const Measurement& row, Throttle reason) {
  if (!row.conditions) return 0;
  const auto found = row.conditions->throttled.find(name_of(reason));
  return found == row.conditions->throttled.end() ? 0 : found->second;
}

bool is_often_throttled(const Measurement& row, Throttle reason) {
  constexpr double telling_share = 0.2;
  return throttled_share(row, reason) >= telling_share;
}

bool is_held_back(const Measurement& row, Throttle reason) {
  constexpr double telling_readings = 2.5;
  const double share = throttled_share(row, reason);
  return is_often_throttled(row, reason) && share * row.conditions->readings >= telling_readings &&
         clock_confirms(*row.conditions, reason, share);
}

bool is_braked(const Measurement& row) {
  return is_held_back(row, Throttle::heat) || is_held_back(row, Throttle::hardware);
}

bool draws_little(const Measurement& row) {
  const Conditions seen = row.conditions.value_or(Conditions{});
  return seen.watts && *seen.watts < seen.power_limit_watts.value_or(0) / 2;
}

bool is_starved(const Measurement& row) { return draws_little(row) && 3 * share_of_clock(row) < 1; }

double share_of_clock(const Measurement& row) {
  const Conditions seen = row.conditions.value_or(Conditions{});
  return seen.clock_mhz && seen.max_clock_mhz > 0 ? *seen.clock_mhz / *seen.max_clock_mhz : 1;
}

}  // namespace gpuvet
