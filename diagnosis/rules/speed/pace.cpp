#include "diagnosis/rules/speed/pace.h"

#include "core/base/text.h"
#include "core/facts/side_by_side.h"

namespace gpuvet {
namespace {

// On large matrices, cuBLAS reaches more of a healthy GPU's FP32 peak than this, unless the power
// limit lowers its clock. Even an L4, at 72 W, stays well above the second share.
constexpr double least_share_of_peak = 0.45;
constexpr double least_share_at_any_clock = 0.25;
constexpr double least_telling_gflop = 17;  // 2048 cubed.

bool is_telling(const Measurement& row) {
  const text::Strings sides = text::split(row.shape, "x");
  const bool is_square = sides.size() == 3 && sides[0] == sides[1] && sides[1] == sides[2];
  return row.workload == Workload::gemm && row.backend == "cublas" && row.dtype == "f32" &&
         is_square && row.share_of_peak && *row.rate * *row.seconds >= least_telling_gflop;
}

// From the RTX 30 series on, half of a graphics chip's FP32 lanes also do its integer work.
std::optional<double> usual_share(const std::optional<Version>& capability) {
  if (!capability || capability->major() > 12) return std::nullopt;
  const bool shares_lanes =
      capability->major() == 12 || (capability->major() == 8 && *capability != Version{8, 0});
  return shares_lanes ? 0.5 : 0.65;
}

}  // namespace

std::optional<GpuPace> pace_of(const GpuRows& gpu, const std::optional<Version>& capability) {
  const Measurement* best = nullptr;
  for (const Measurement* row : gpu.rows) {
    if (is_telling(*row) && (best == nullptr || row->share_of_peak > best->share_of_peak))
      best = row;
  }
  if (best == nullptr) return std::nullopt;
  const double share = *best->share_of_peak;
  // A card of low power runs well below the clock behind its peak, by design.
  const bool is_capped =
      is_often_throttled(*best, Throttle::power_cap) && !is_braked(*best) && !is_starved(*best);
  const double clock = is_capped ? share_of_clock(*best) : 1;
  const auto usual = usual_share(capability);
  const bool knows_clock = best->conditions && best->conditions->clock_mhz;
  if (share < least_share_at_any_clock || (knows_clock && share < least_share_of_peak * clock))
    return GpuPace{best, Pace::slow};
  if (!usual) return GpuPace{best, Pace::unknown_card};
  if (share >= *usual) return GpuPace{best, Pace::usual};
  const bool is_explained = share >= *usual * clock && !draws_little(*best);
  return GpuPace{best, is_explained ? Pace::power_bound : Pace::modest};
}

std::optional<double> cpu_taken_by_others(const Facts& facts) {
  // The system counts CPU time in ticks, so one short reading proves nothing.
  constexpr std::int64_t least_readings = 3;
  std::vector<const Measurement*> rows;
  std::int64_t readings = 0;
  for (const Measurement& row : facts.measurements) {
    if (row.device != Device::cpu || !row.conditions) continue;
    rows.push_back(&row);
    readings += row.conditions->readings;
  }
  if (facts.question.inquiry != Inquiry::bench || readings < least_readings) return std::nullopt;
  return busy_share(rows);
}

}  // namespace gpuvet
