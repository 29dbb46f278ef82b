#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "core/facts/measurement.h"
#include "kernels/backends/cpu/builtin/sgemm.h"
#include "kernels/workloads/gemm/matrices.h"
#include "platform/hardware/float_buffer.h"

namespace gpuvet {

// What the cores that run the controls together share.
struct ControlTeam {
  std::int64_t members = 1;
  std::atomic<std::int64_t> arrivals = 0;
  FloatBuffer panel;

  // Returns when every member has called it as often.
  void meet();
};

// One core's control kernels, each made when it is first timed.
class ControlKernels {
 public:
  ControlKernels();

  // Every member of `team` calls this at once. A kernel that cannot run has no time.
  Round time(bool for_large_row, ControlTeam& team, std::int64_t member);

 private:
  std::optional<GemmMatrices> matrices_for(const GemmShape& shape);
  std::optional<double> time_product(const std::optional<GemmMatrices>& matrices, int repeats);
  std::optional<double> time_small();
  Status multiply_step(std::int64_t step, std::span<const float> panel);
  std::optional<double> time_in_step(ControlTeam& team, std::int64_t member);

  std::unique_ptr<Sgemm> sgemm_;
  std::optional<GemmMatrices> small_;
  std::optional<GemmMatrices> large_;
};

}  // namespace gpuvet
