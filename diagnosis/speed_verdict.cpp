#include "diagnosis/speed_verdict.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/base/lists.h"
#include "core/facts/side_by_side.h"
#include "core/facts/tried_gpus.h"
#include "diagnosis/rules/speed/pace.h"

namespace gpuvet {
namespace {

// The square, or the size that the user gave, and not a model's shape.
bool is_headline_gemm(const Measurement& row) {
  return row.workload == Workload::gemm && row.dtype == "f32" && row.verified && row.rate > 0 &&
         row.seconds && (row.label.empty() || row.label == "square");
}

struct JudgedGpu {
  GpuRows gpu;
  std::optional<GpuPace> judged;
};

std::vector<JudgedGpu> judged_gpus(const Situation& situation) {
  std::map<int, GpuRows> gpus;
  for (const Measurement& row : situation.facts.measurements) {
    if (!row.device_index || !is_headline_gemm(row)) continue;
    GpuRows& gpu = gpus[*row.device_index];
    gpu.name = numbered_gpu(*row.device_index, row.device_name);
    gpu.rows.push_back(&row);
  }
  std::vector<JudgedGpu> all;
  for (const auto& [index, gpu] : gpus) {
    const Gpu* card = find_by(situation.machine.driver.cuda.answer.gpus, &Gpu::index, index);
    std::optional<Version> capability;
    if (card != nullptr) capability = card->compute_capability;
    all.push_back({gpu, pace_of(gpu, capability)});
  }
  return all;
}

// One that was not judged stands behind those with a fault, and before those without.
std::pair<Pace, double> standing_of(const JudgedGpu& one) {
  if (!one.judged) return {Pace::unknown_card, 0};
  return {one.judged->pace, one.judged->row->share_of_peak.value_or(0)};
}

Words pace_in_words(const JudgedGpu& one, std::size_t count) {
  if (!one.judged) return say("speed-verdict.not-judged", {{"gpu", one.gpu.name}});
  const Words gpu = count == 1
                        ? Words(one.gpu.name)
                        : say("speed-verdict.slowest", {{"gpu", one.gpu.name}, {"count", count}});
  const Words percent = with_decimals(100 * standing_of(one).second);
  switch (one.judged->pace) {
    case Pace::slow:
      return say("speed-verdict.slow", {{"gpu", gpu}, {"percent", percent}});
    case Pace::modest:
      return say("speed-verdict.modest", {{"gpu", gpu}, {"percent", percent}});
    case Pace::unknown_card:
      return say("speed-verdict.unknown-card", {{"gpu", gpu}, {"percent", percent}});
    case Pace::power_bound:
      return say("speed-verdict.power-bound", {{"gpu", gpu}, {"percent", percent}});
    case Pace::usual:
      break;
  }
  return say("speed-verdict.usual", {{"gpu", gpu}, {"percent", percent}});
}

std::string rounded(double value) { return with_decimals(value, value < 1 ? 2 : int{value < 10}); }

Words against_cpu(const std::vector<Measurement>& rows, const GpuRows& gpu) {
  const Measurement& row = fastest_like(rows, *gpu.rows.front(), true);
  const Measurement* cpu = fastest_cpu_row(rows, row);
  if (cpu == nullptr) return {};
  const Words times = rounded(*row.rate / *cpu->rate);
  return cpu->shape == row.shape
             ? say("speed-verdict.times", {{"times", times}, {"shape", row.shape}})
             : say("speed-verdict.times-other-size", {{"times", times}});
}

Words cpu_alone(const std::vector<Measurement>& rows) {
  const auto first = std::ranges::find_if(rows, is_headline_gemm);
  if (first == rows.end() || first->device != Device::cpu) return {};
  return say("speed-verdict.cpu", {{"rate", rounded(*fastest_like(rows, *first, false).rate)}});
}

}  // namespace

Words speed_verdict(const Situation& situation) {
  const Facts& facts = situation.facts;
  if (facts.question.inquiry != Inquiry::bench) return {};
  if (std::ranges::none_of(facts.measurements, &Measurement::verified))
    return say("speed-verdict.nothing");
  const Words busy = cpu_taken_by_others(facts) ? say("speed-verdict.busy") : Words();
  const std::vector<JudgedGpu> gpus = judged_gpus(situation);
  if (gpus.empty()) return busy.empty() ? cpu_alone(facts.measurements) : busy;
  const JudgedGpu& slowest = *std::ranges::min_element(gpus, {}, standing_of);
  const Words ratio = busy.empty() ? against_cpu(facts.measurements, slowest.gpu) : Words();
  const bool is_simulated =
      slowest.gpu.rows.front()->simulated && (slowest.judged || !ratio.empty());
  return list_of(Joint::sentences, Lines{pace_in_words(slowest, gpus.size()), ratio, busy,
                                         is_simulated ? say("speed-verdict.simulated") : Words()});
}

}  // namespace gpuvet
