
#include "diagnosis/rule.h"
#include "diagnosis/rules/speed/gpu_rows.h"

namespace gpuvet::rules {
namespace {

constexpr double telling_busy_share = 0.3;

double others_busy(const Measurement& row) { return row.conditions->others_busy.value_or(0); }

Claims gpu_shared_of(const GpuRows& gpu) {
  const Measurement* row = gpu.highest(others_busy);
  if (row == nullptr || others_busy(*row) < telling_busy_share) return {};
  return only(
      {.code = Code::gpu_shared,
       .summary = say("gpu-shared.summary", {{"gpu", gpu.name}}),
       .evidence = {say("gpu-shared.found", {{"percent", with_decimals(100 * others_busy(*row))}})},
       .remedy = say("gpu-shared.fix")});
}

}  // namespace

Claims gpu_shared(const Situation& situation) { return of_each_gpu(situation, gpu_shared_of); }

}  // namespace gpuvet::rules
