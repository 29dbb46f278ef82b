#include "diagnosis/rules/speed/gpu_rows.h"

#include <algorithm>
#include <functional>
#include <map>

#include "core/base/lists.h"
#include "core/base/shell.h"
#include "core/facts/throttling.h"
#include "core/facts/tried_gpus.h"

namespace gpuvet {
namespace {

// CUDA's index is not nvidia-smi's, and CUDA may be shown only some of the GPUs.
std::string selector_of(int index, const Machine& machine) {
  const Driver& driver = machine.driver;
  const std::vector<Gpu>& shown = driver.cuda.answer.gpus;
  const Gpu* gpu = find_by(shown, &Gpu::index, index);
  const bool is_alone = shown.size() <= 1 && driver.nvml.answer.gpus.size() <= 1;
  return is_alone || gpu == nullptr ? "" : shell::quote(machine.shell, gpu->pci_address);
}

// Claims with one remedy become one finding, and a short report shows only its first lines.
void name_other_gpus(Claims& claims, const std::map<int, GpuRows>& gpus) {
  for (auto first = claims.begin(); first != claims.end(); ++first) {
    const auto is_alike = [&](const Claim& other) {
      return other.code == first->code && other.remedy == first->remedy && !other.remedy.empty();
    };
    if (std::any_of(claims.begin(), first, is_alike)) continue;
    text::Strings others;
    for (const auto& entry : gpus) {
      const auto is_its = [&](const Claim& one) {
        return one.subject == entry.second.subject && is_alike(one);
      };
      if (std::any_of(first + 1, claims.end(), is_its)) others.push_back(entry.second.subject.name);
    }
    if (others.empty()) continue;
    first->evidence.insert(first->evidence.begin(),
                           say("evidence.other-gpus", {{"indices", list_of(Joint::all, others)}}));
  }
}

}  // namespace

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

Claims of_each_gpu(const Situation& situation, Claims (*judge)(const GpuRows&)) {
  if (!situation.gpu_expected) return {};
  std::map<int, GpuRows> gpus;
  for (const Measurement& row : situation.facts.measurements) {
    if (!row.device_index || !row.rate || !row.seconds) continue;
    GpuRows& gpu = gpus[*row.device_index];
    gpu.subject = {Subject::Kind::gpu, std::to_string(*row.device_index)};
    gpu.name = numbered_gpu(*row.device_index, row.device_name);
    gpu.selector = selector_of(*row.device_index, situation.machine);
    gpu.rows.push_back(&row);
  }
  Claims claims;
  for (const auto& [index, gpu] : gpus) {
    for (Claim& claim : judge(gpu)) claims.emplace_back(std::move(claim)).subject = gpu.subject;
  }
  name_other_gpus(claims, gpus);
  return claims;
}

double throttled_share(const Measurement& row, Throttle reason) {
  if (!row.conditions) return 0;
  const auto found = row.conditions->throttled.find(name_of(reason));
  return found == row.conditions->throttled.end() ? 0 : found->second;
}

bool is_held_back(const Measurement& row, Throttle reason) {
  constexpr double telling_share = 0.2;
  constexpr double telling_readings = 2.5;
  const double share = throttled_share(row, reason);
  return share >= telling_share && share * row.conditions->readings >= telling_readings &&
         clock_confirms(*row.conditions, reason, share);
}

bool is_braked(const Measurement& row) {
  return is_held_back(row, Throttle::heat) || is_held_back(row, Throttle::hardware);
}

bool draws_little(const Measurement& row) {
  return row.conditions && row.conditions->watts &&
         *row.conditions->watts < row.conditions->power_limit_watts.value_or(0) / 2;
}

bool is_starved(const Measurement& row) { return draws_little(row) && 3 * share_of_clock(row) < 1; }

double share_of_clock(const Measurement& row) {
  const Conditions seen = row.conditions.value_or(Conditions{});
  return seen.clock_mhz && seen.max_clock_mhz > 0 ? *seen.clock_mhz / *seen.max_clock_mhz : 1;
}

}  // namespace gpuvet
