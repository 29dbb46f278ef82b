
#include "diagnosis/rule.h"
#include "diagnosis/rules/speed/gpu_rows.h"

namespace gpuvet::rules {
namespace {

// cuBLAS reaches well over half of a healthy GPU's FP32 peak on large matrices.
constexpr double least_share_of_peak = 0.35;
constexpr double least_telling_gflop = 17;  // 2048 cubed.

bool is_telling(const Measurement& row) {
  const text::Strings sides = text::split(row.shape, "x");
  const bool is_square = sides.size() == 3 && sides[0] == sides[1] && sides[1] == sides[2];
  return row.workload == Workload::gemm && row.backend == "cublas" && row.dtype == "f32" &&
         is_square && row.share_of_peak && *row.rate * *row.seconds >= least_telling_gflop;
}

Claims gpu_rate_of(const GpuRows& gpu) {
  const Measurement* best = nullptr;
  for (const Measurement* row : gpu.rows) {
    if (is_telling(*row) && (best == nullptr || row->share_of_peak > best->share_of_peak))
      best = row;
  }
  if (best == nullptr) return {};
  // A card of low power runs well below the clock behind its peak, by design.
  const bool capped = throttled_share(*best, Throttle::power_cap) > 0;
  if (*best->share_of_peak >= least_share_of_peak * (capped ? share_of_clock(*best) : 1)) return {};
  return only(
      {.code = Code::gpu_below_expected,
       .summary = say("gpu-below-expected.summary",
                      {{"gpu", gpu.name}, {"percent", with_decimals(100 * *best->share_of_peak)}}),
       .evidence = {say("gpu-below-expected.found", {{"rate", with_decimals(*best->rate)},
                                                     {"backend", best->implementation},
                                                     {"shape", best->shape}}),
                    best->expected_rate ? say("gpu-below-expected.roof",
                                              {{"rate", with_decimals(*best->expected_rate)}})
                                        : Words()},
       .remedy = say("gpu-below-expected.fix"),
       .yields_to = {Code::gpu_too_hot, Code::gpu_power_brake, Code::gpu_power_limited,
                     Code::gpu_shared, Code::on_battery}});
}

}  // namespace

// A rate far below the peak. The short run of `check` may end before the clocks have risen.
Claims gpu_rate(const Situation& situation) {
  return situation.facts.question.inquiry == Inquiry::bench ? of_each_gpu(situation, gpu_rate_of)
                                                            : Claims{};
}

}  // namespace gpuvet::rules
