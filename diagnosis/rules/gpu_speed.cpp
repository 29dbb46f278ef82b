#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/lists.h"
#include "core/base/text.h"
#include "diagnosis/rules/speed.h"

namespace gpuvet {
namespace {

constexpr double telling_throttled_share = 0.2;
constexpr double telling_throttled_readings = 2.5;
// The driver also names a slowdown by the hardware while a clock changes. A real one halves it.
constexpr double braked_share_of_clock = 0.6;
// Some laptops' firmware gives heat as the reason for a limit of its own.
constexpr double least_hot_celsius = 70;
constexpr double lowered_power_limit = 0.9;
constexpr double telling_busy_share = 0.3;
// cuBLAS reaches well over half of a healthy GPU's FP32 peak on large matrices.
constexpr double least_share_of_peak = 0.35;
constexpr double least_telling_gflop = 17;  // 2048 cubed.

// The verified rows of one GPU.
struct GpuRows {
  std::string name;
  std::vector<const Measurement*> rows;

  // The row that scores highest, of those with conditions; nullptr if none scores above zero.
  template <class Score>
  const Measurement* highest(Score score) const {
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
};

double throttled_share(const Measurement& row, Throttle reason) {
  const auto found = row.conditions->throttled.find(name_of(reason));
  return found == row.conditions->throttled.end() ? 0 : found->second;
}

double share_of_clock(const Measurement& row) {
  const Conditions seen = row.conditions.value_or(Conditions{});
  return seen.clock_mhz && seen.max_clock_mhz > 0 ? *seen.clock_mhz / *seen.max_clock_mhz : 1;
}

bool is_held_back(const Measurement& row, Throttle reason) {
  const double share = throttled_share(row, reason);
  return share >= telling_throttled_share &&
         share * row.conditions->readings >= telling_throttled_readings &&
         (reason != Throttle::hardware ||
          share_of_clock(row) <= 1 - share * (1 - braked_share_of_clock));
}

text::Strings throttle_evidence(const Measurement& row, Throttle reason) {
  const Conditions& seen = *row.conditions;
  text::Strings lines{
      fmt::format("found: the driver gave this reason in {:.0f}% of {} during {} on {}",
                  100 * throttled_share(row, reason), text::counted(seen.readings, "reading"),
                  name_of(row.workload), row.implementation)};
  if (seen.clock_mhz && seen.max_clock_mhz) {
    lines.push_back(
        fmt::format("clock: {:.0f} MHz, of at most {:.0f}", *seen.clock_mhz, *seen.max_clock_mhz));
  }
  if (seen.celsius) lines.push_back(fmt::format("temperature: up to {:.0f} C", *seen.celsius));
  if (seen.power_limit_watts) {
    lines.push_back(fmt::format("power: limited to {:.0f} W", *seen.power_limit_watts));
    if (seen.default_power_limit_watts) {
      lines.back() += fmt::format("; the default is {:.0f} W", *seen.default_power_limit_watts);
    }
  }
  return lines;
}

std::optional<Finding> throttled(const GpuRows& gpu, Throttle reason) {
  const Measurement* row = gpu.highest([&](const auto& one) {
    return is_held_back(one, reason) ? throttled_share(one, reason) : 0;
  });
  if (row == nullptr) return std::nullopt;
  Finding finding{.severity = Severity::warning, .evidence = throttle_evidence(*row, reason)};
  const Conditions& seen = *row->conditions;
  if (reason == Throttle::heat && seen.celsius.value_or(least_hot_celsius) < least_hot_celsius) {
    finding.id = "gpu-too-hot";
    finding.summary = gpu.name + " lowered its clock for heat, though its chip is cool";
    finding.fix =
        "on a laptop, plug it in and choose its performance mode; otherwise check the cooling of "
        "the card's memory";
  } else if (reason == Throttle::heat) {
    finding.id = "gpu-too-hot";
    finding.summary = gpu.name + " lowered its clock because it is too hot";
    finding.fix = "clear the dust from its cooler, and check its fans and the air flow around it";
  } else if (reason == Throttle::hardware) {
    finding.id = "gpu-power-brake";
    finding.summary = gpu.name + " was slowed by its hardware protection";
    finding.fix = "check the power supply and each of the card's power cables";
  } else if (seen.power_limit_watts &&
             *seen.power_limit_watts <
                 lowered_power_limit * seen.default_power_limit_watts.value_or(0)) {
    finding.id = "gpu-power-limited";
    finding.summary = gpu.name + " is held back by a power limit below its default";
    finding.fix = fmt::format(
        "unless that is meant, run nvidia-smi -pl {:.0f} as an administrator; on a "
        "laptop, plug it in and choose its performance mode",
        *seen.default_power_limit_watts);
  } else {
    finding.id = "gpu-power-limited";
    finding.severity = Severity::note;
    finding.summary = gpu.name + " ran at its power limit, which is usual under this load";
  }
  return finding;
}

// Only pinned copies load the link fully. Under any other work it may rest at a slow generation.
std::optional<Finding> slow_link(const GpuRows& gpu) {
  const auto capacity = [](std::optional<int> generation, std::optional<int> lanes) {
    return generation && lanes ? std::ldexp(*lanes, std::min(*generation, 16)) : 0;
  };
  const Measurement* row = gpu.highest([&](const Measurement& one) {
    const bool crosses =
        one.workload == Workload::bandwidth && one.variant.starts_with("pinned to");
    return crosses ? capacity(one.conditions->pcie_generation, one.conditions->pcie_lanes) : 0;
  });
  if (row == nullptr) return std::nullopt;
  const Conditions& link = *row->conditions;
  const double found = capacity(link.pcie_generation, link.pcie_lanes);
  const double possible = capacity(link.max_pcie_generation, link.max_pcie_lanes);
  if (found >= possible) return std::nullopt;
  // Many laptops, and boards with two cards, give a GPU half of its lanes by design.
  return Finding{
      .id = "pcie-link-narrow",
      .severity = 2 * found < possible ? Severity::warning : Severity::note,
      .summary =
          gpu.name + " has a slower PCIe link than it can use, which slows copies but not kernels",
      .evidence = {fmt::format("found: PCIe {} x{} under load, and {:.3g} GB/s {}",
                               *link.pcie_generation, *link.pcie_lanes, *row->rate, row->variant),
                   fmt::format("possible: PCIe {} x{}", *link.max_pcie_generation,
                               *link.max_pcie_lanes)},
      .fix =
          "on a desktop, reseat the card in the slot nearest the CPU, without a riser; a laptop's "
          "or an enclosure's link cannot be changed"};
}

std::optional<Finding> shared_with_others(const GpuRows& gpu) {
  const Measurement* row =
      gpu.highest([](const auto& one) { return one.conditions->others_busy.value_or(0); });
  if (row == nullptr || *row->conditions->others_busy < telling_busy_share) return std::nullopt;
  return Finding{.id = "gpu-shared",
                 .severity = Severity::warning,
                 .summary = "another program was using " + gpu.name + ", so its rates may be low",
                 .evidence = {fmt::format("found: it was {:.0f}% busy just before the benchmark",
                                          100 * *row->conditions->others_busy)},
                 .fix = "stop the programs that nvidia-smi lists, and measure again"};
}

bool is_square(const Measurement& row) {
  const text::Strings sides = text::split(row.shape, "x");
  return sides.size() == 3 && sides[0] == sides[1] && sides[1] == sides[2];
}

std::optional<Finding> far_below_peak(const GpuRows& gpu) {
  const Measurement* best = nullptr;
  for (const Measurement* row : gpu.rows) {
    const bool tells = row->workload == Workload::gemm && row->backend == "cublas" &&
                       row->dtype == "f32" && is_square(*row) &&
                       *row->rate * *row->seconds >= least_telling_gflop;
    if (tells && row->share_of_peak &&
        (best == nullptr || row->share_of_peak > best->share_of_peak))
      best = row;
  }
  if (best == nullptr) return std::nullopt;
  // A card of low power runs well below the clock behind its peak, by design.
  const bool capped = best->conditions && throttled_share(*best, Throttle::power_cap) > 0;
  if (*best->share_of_peak >= least_share_of_peak * (capped ? share_of_clock(*best) : 1))
    return std::nullopt;
  Finding finding{.id = "gpu-below-expected",
                  .severity = Severity::warning,
                  .summary = fmt::format(
                      "{} reaches only {:.0f}% of its FP32 peak, which its sensors do not explain",
                      gpu.name, 100 * *best->share_of_peak),
                  .evidence = {fmt::format("found: {:.0f} GFLOP/s with {} at {}", *best->rate,
                                           best->implementation, best->shape)},
                  .fix =
                      "check for locked clocks (nvidia-smi -q -d CLOCK), a shared or virtual GPU, "
                      "and a cuBLAS older than the GPU"};
  if (best->expected_rate) {
    finding.evidence.push_back(fmt::format(
        "roof: {:.0f} GFLOP/s with a kernel that only multiplies and adds", *best->expected_rate));
  }
  return finding;
}

}  // namespace

Findings judge_gpu_speed(const Record& record) {
  std::map<int, GpuRows> gpus;
  for (const Measurement& row : record.measurements) {
    if (!row.device_index || !row.rate || !row.seconds) continue;
    GpuRows& gpu = gpus[*row.device_index];
    gpu.name = fmt::format("GPU {} ({})", *row.device_index, row.device_name);
    gpu.rows.push_back(&row);
  }
  Findings findings;
  for (const auto& [index, gpu] : gpus) {
    bool explained = record.machine && record.machine->on_battery;
    for (const auto& cause : {throttled(gpu, Throttle::heat), throttled(gpu, Throttle::hardware),
                              throttled(gpu, Throttle::power_cap), shared_with_others(gpu)}) {
      if (!cause) continue;
      explained = explained || cause->severity == Severity::warning;
      findings.push_back(*cause);
    }
    if (const auto link = slow_link(gpu)) findings.push_back(*link);
    // The short run of `check` may end before the clocks have risen.
    if (explained || record.command != "bench") continue;
    if (const auto low = far_below_peak(gpu)) findings.push_back(*low);
  }
  return findings;
}

}  // namespace gpuvet
