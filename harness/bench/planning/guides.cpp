#include "harness/bench/planning/guides.h"

#include <fmt/core.h>

#include <array>

namespace gpuvet {
namespace {

struct GuideLine {
  std::string_view preset;
  const char* guide;
  const char* cpu_timing;  // With both timings, the line is their ratio.
  const char* gpu_timing;
  const char* claim;
  const char* why;
};

constexpr auto guide_lines = std::to_array<GuideLine>({
    {"torch-guide", "PyTorch 1.10", "cpu", nullptr, "",
     "the guide also times making the random numbers"},
    {"torch-guide", "PyTorch 1.10", nullptr, "gpu_with_copies", "",
     "the guide also times starting CUDA and the copies, and stops before the GPU has finished"},
    {"torch-guide", "PyTorch 1.10", "cpu", "gpu_with_copies", "nearly 20x",
     "both of its times are wrong"},
    {"torch-guide", "PyTorch 1.7", nullptr, "gpu", "about 50 ms",
     "that would be 40 TFLOP/s on an RTX 3060, whose FP32 peak is 12.7; a time that does not wait "
     "is only the launch"},
    {"paddle-guide", "Paddle", "cpu", nullptr, "", "the guide times the first call alone"},
    {"paddle-guide", "Paddle", nullptr, "gpu", "", "the guide stops before the GPU has finished"},
    {"paddle-guide", "Paddle", "cpu", "gpu", "5x to 10x",
     "its GPU time is only that of the launch"},
});

// The framework's own GEMM, or else the fastest that there is.
const Measurement* correct_row(const std::vector<Measurement>& rows, const Preset& preset,
                               Device device) {
  const Measurement* best = nullptr;
  for (const Measurement& row : rows) {
    if (row.workload != Workload::gemm || row.device != device || !row.rate || row.dtype != "f32")
      continue;
    if (row.backend == preset.module) return &row;
    if (best == nullptr || row.rate > best->rate) best = &row;
  }
  return best;
}

std::optional<double> quantity_of(const GuideLine& line, std::optional<double> cpu,
                                  std::optional<double> gpu) {
  if (line.gpu_timing == nullptr) return cpu;
  if (line.cpu_timing == nullptr) return gpu;
  return cpu && gpu ? std::optional(*cpu / *gpu) : std::nullopt;
}

}  // namespace

std::vector<GuideTiming> guide_timings(const Preset& preset, std::int64_t side,
                                       const GuideSeconds& seconds, const std::string& absence,
                                       const std::vector<Measurement>& rows) {
  const Measurement* on_cpu = correct_row(rows, preset, Device::cpu);
  const Measurement* on_gpu = correct_row(rows, preset, Device::gpu);
  const auto correct = [](const Measurement* row) {
    return row != nullptr ? row->seconds : std::nullopt;
  };
  const auto guides = [&](const char* name) {
    const auto found = name == nullptr ? seconds.end() : seconds.find(name);
    return found == seconds.end() ? std::nullopt : std::optional(found->second);
  };
  std::vector<GuideTiming> timings;
  for (const GuideLine& line : guide_lines) {
    if (line.preset != preset.name) continue;
    const bool uses_gpu = line.gpu_timing != nullptr;
    const bool is_ratio = uses_gpu && line.cpu_timing != nullptr;
    const std::string one_time = uses_gpu ? "GPU time" : "CPU time";
    GuideTiming timing{
        .preset = std::string(preset.name),
        .guide = line.guide,
        .framework = std::string(preset.module),
        .shape = fmt::format("{0}x{0}x{0}", side),
        .quantity = is_ratio ? "GPU over CPU" : one_time,
        .unit = is_ratio ? "x" : "s",
        .guide_way = quantity_of(line, guides(line.cpu_timing), guides(line.gpu_timing)),
        .correct = quantity_of(line, correct(on_cpu), correct(on_gpu)),
        .claim = line.claim,
        .remark = line.why,
        .simulated = uses_gpu && on_gpu != nullptr && on_gpu->simulated};
    if (!timing.claim.empty() && side != preset.side)
      timing.claim += fmt::format(" at {0}x{0}", preset.side);
    if (!timing.guide_way)
      timing.remark +=
          "; not run its way, as " + (seconds.empty() ? absence : "the framework finds no GPU");
    timings.push_back(std::move(timing));
  }
  return timings;
}

}  // namespace gpuvet
