#pragma once

#include <string>
#include <vector>

#include "core/base/fields.h"
#include "core/facts/measurement.h"

namespace gpuvet::reports {

// One measurement in words. It has a rate, or else a reason.
struct ChartRow {
  std::string name;   // "cuBLAS 11.10".
  std::string where;  // "CPU, 16 threads", "GPU 0, GeForce RTX 3060".
  Device device = Device::cpu;
  Outcome outcome = Outcome::skipped;
  std::string mark;
  std::string rate;     // "8,120 GFLOP/s".
  double share = 0;     // Of the chart's highest real or expected rate; zero where there is no bar.
  double expected = 0;  // What the roofs allow, on the same scale; zero where that is not known.
  std::string of_expected;  // "72%"; empty where no rate is expected.
  std::string remark;
  std::string reason;
  bool simulated = false;
  std::vector<double> burn;  // Each stretch of a sustained run, as a share of the best.
  GPUVET_FIELDS(name, where, device, outcome, mark, rate, share, expected, of_expected, remark,
                reason, simulated, burn)
};

// Measurements of the same work, which therefore share a scale.
struct Chart {
  Workload workload = Workload::gemm;
  std::string title;  // "GEMM f32 4096x4096x4096".
  std::vector<ChartRow> rows;
};

bool has_burn(const Chart& chart);
bool has_rate(const Measurement& measured);
// A roof that met a busy CPU is too low. In a record of an older release, a rate may pass it.
bool has_sound_roof(const Measurement& measured);
// Zero where there is none, or where its CPU row met other programs and so is no baseline.
double speedup_to_show(const std::vector<Measurement>& all, const Measurement& measured);
// For a row that has no rate.
Outcome outcome_without_rate(const Measurement& measured);
std::string reason_without_rate(const Measurement& measured);
// "GEMM", "Convolution".
std::string workload_title(Workload workload);
// "BERT-base feed-forward, f32 NT": the row's work without its size.
std::string kind_of_work(const Measurement& measured);
// "64%", or empty.
std::string share_of_peak(const Measurement& measured);

// Empty unless other programs took enough of these CPU rows' cores to lower their rates.
std::string busy_cores_note(const std::vector<const Measurement*>& rows);

// Charts keep the record's order. Within one, real rates come first, the highest on top.
std::vector<Chart> charts(const std::vector<Measurement>& measurements);

}  // namespace gpuvet::reports
