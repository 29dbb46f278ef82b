#include "harness/bench/timing/control_kernels.h"

#include <algorithm>
#include <vector>

#include "core/base/statistics.h"
#include "core/facts/control_work.h"
#include "kernels/backends/cpu/builtin/tuning.h"
#include "kernels/common/host_clock.h"
#include "platform/hardware/cpu.h"

namespace gpuvet {
namespace {

using namespace cpu_control;

// A short control counts by its median pass, since the first finds a cold cache and any may be
// interrupted.
constexpr int passes = 5;
constexpr std::int64_t panel_floats = team_depth * large_side;

// The chain leaves most of the core idle, so a program that shares the core hardly slows it.
double time_clock() {
  std::vector<double> times(passes);
  for (double& seconds : times) {
    const HostClock clock;
    volatile std::uint64_t kept = 3;
    std::uint64_t value = kept;
    for (int step = 0; step < clock_steps; ++step) value = value * value + 1;
    kept = value;
    seconds = clock.seconds();
  }
  return median(std::move(times));
}

}  // namespace

void ControlTeam::meet() { wait_for(arrivals, (arrivals++ / members + 1) * members); }

ControlKernels::ControlKernels() {
  if (const auto kernel = choose_micro_kernel("", detect_cpu()))
    sgemm_ = std::make_unique<Sgemm>(**kernel, choose_blocks(**kernel), 1);
}

Round ControlKernels::time(bool for_large_row, ControlTeam& team, std::int64_t member) {
  Round times{.control_seconds = time_small()};
  if (!for_large_row) return times;
  if (!large_) large_ = matrices_for({large_rows, large_side, large_side});
  times.large_control_seconds = time_product(large_, 1);
  times.team_control_seconds = time_in_step(team, member);
  times.clock_control_seconds = time_clock();
  return times;
}

// They have been multiplied once, so that their memory is mapped.
std::optional<GemmMatrices> ControlKernels::matrices_for(const GemmShape& shape) {
  auto matrices = GemmMatrices::allocate(shape, Dtype::f32);
  if (!sgemm_ || !matrices) return std::nullopt;
  matrices->fill(Inputs::random, 0);
  if (!sgemm_->multiply(matrices->floats())) return std::nullopt;
  return *std::move(matrices);
}

std::optional<double> ControlKernels::time_product(const std::optional<GemmMatrices>& matrices,
                                                   int repeats) {
  if (!matrices) return std::nullopt;
  const auto seconds = time_on_host(repeats, [&] { return sgemm_->multiply(matrices->floats()); });
  return seconds ? std::optional(*seconds) : std::nullopt;
}

std::optional<double> ControlKernels::time_small() {
  if (!small_) small_ = matrices_for({rows, columns, depth});
  std::vector<double> times;
  for (int pass = 0; pass < passes; ++pass) {
    const auto seconds = time_product(small_, cpu_control::repeats);
    if (!seconds) return std::nullopt;
    times.push_back(*seconds);
  }
  return median(std::move(times));
}

// Libraries copy what another core wrote, or let their kernel read it in place, and the two suffer
// differently from a distant core. So some steps do each.
Status ControlKernels::multiply_step(std::int64_t step, std::span<const float> panel) {
  constexpr std::int64_t own_floats = large_rows * team_depth;
  const GemmOperands whole = large_->floats();
  const auto own = whole.a.subspan(step * own_floats, own_floats);
  if (step % 4 == 0)
    return sgemm_->multiply({{large_rows, large_side, team_depth}, own, panel, whole.c});
  constexpr GemmShape strip{large_side, team_depth, team_depth};
  for (std::int64_t column = 0; column < large_rows; column += strip.n) {
    const Status status =
        sgemm_->multiply({strip, panel, own.subspan(column * strip.k, strip.n * strip.k),
                          whole.c.subspan(column * strip.m, strip.m * strip.n)});
    if (!status) return status;
  }
  return Done{};
}

// A member that cannot work still meets the others, who would wait for ever.
std::optional<double> ControlKernels::time_in_step(ControlTeam& team, std::int64_t member) {
  if (member == 0 && team.panel.span().empty())
    team.panel = FloatBuffer::allocate(panel_floats).value_or({});
  team.meet();
  const std::span<float> panel = team.panel.span();
  const std::int64_t first = panel_floats * member / team.members;
  const std::int64_t count = panel_floats * (member + 1) / team.members - first;
  bool works = large_ && !panel.empty();
  const HostClock clock;
  for (std::int64_t step = 0; step < large_side / team_depth; ++step) {
    if (works) {
      const auto share = large_->floats().b.subspan(step * panel_floats + first, count);
      std::ranges::copy(share, panel.begin() + first);
    }
    team.meet();
    works = works && multiply_step(step, panel);
    team.meet();
  }
  return works ? std::optional(clock.seconds()) : std::nullopt;
}

}  // namespace gpuvet
