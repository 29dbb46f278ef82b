#include "harness/bench/roof_run.h"

#include <algorithm>

#include "core/base/json.h"
#include "core/facts/figure_names.h"
#include "harness/bench/job_run.h"
#include "harness/bench/measurement_rows.h"
#include "harness/workers/worker.h"
#include "kernels/suite.h"
#include "platform/processes/interrupt.h"

namespace gpuvet {
namespace {

std::optional<Measurement> fault_in(const Measurement& like, const WorkerRun& run,
                                    const RoofReport& report) {
  Measurement row{.backend = std::string(builtin_backend),
                  .label = std::string(roof_label),
                  .device = like.device,
                  .device_name = like.device_name,
                  .device_index = like.device_index,
                  .simulated = like.simulated};
  if (is_interrupted()) return std::nullopt;
  if (is_failure(run.outcome)) {
    withdraw_rate(row, run.outcome, describe_ending(run));
    return row;
  }
  if (!report.fault) return std::nullopt;
  withdraw_rate(row, Outcome::failed, report.error);
  row.fault = report.fault;
  return row;
}

}  // namespace

void RoofRun::visit(int round) {
  latest_gflops.reset();
  // Later, what the GPU has just been busy with is gpuvet.
  if (round > 0) request.nvml.clear();
  if (fault || (round > 0 && !best.fma_gflops)) return;
  RoofReport report;
  const WorkerRun run =
      run_worker({.arguments = own_worker(roof_worker_name),
                  .variables = worker_variables(request.backend),
                  .input = json::encode(request),
                  // As long as a backend has to start.
                  .timeout_seconds = request.timeout_seconds * (1 + start_up_timeouts),
                  .on_message = [&](std::string_view message) {
                    report = json::decode<RoofReport>(message).value_or({});
                  }});
  fault = fault_in(request.row, run, report);
  if (round == 0 || fault) {
    best = report.roof;
    if (run.outcome != Outcome::passed) report.error = describe_ending(run);
    if (!report.error.empty()) best.basis = "not measured: " + report.error;
    best.device = request.row.device;
    best.device_index = request.row.device_index;
    best.device_name = request.row.device_name;
    best.simulated = best.simulated || request.row.simulated;
  }
  if (round == 0) others_busy = report.others_busy;
  latest_gflops = report.roof.fma_gflops;
  best.copy_gbps = std::max(best.copy_gbps, report.roof.copy_gbps);
  // A peak and its basis depend on the roof that was measured with them.
  if (latest_gflops > best.fma_gflops) {
    best.fma_gflops = latest_gflops;
    best.peak_gflops = report.roof.peak_gflops;
    best.basis = report.roof.basis;
  }
}

}  // namespace gpuvet
