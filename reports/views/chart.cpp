#include "reports/views/chart.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "catalog/language.h"
#include "catalog/reasons.h"
#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/facts/side_by_side.h"
#include "reports/views/wording.h"

namespace gpuvet::reports {
namespace {

bool is_positive(std::optional<double> value) {
  return value && std::isfinite(*value) && *value > 0;
}

std::string where(const Measurement& measured) {
  if (measured.device == Device::cpu) {
    return measured.threads ? "CPU, " + tr("speed.threads", {{"count", *measured.threads}}) : "CPU";
  }
  std::string gpu = measured.device_index ? fmt::format("GPU {}", *measured.device_index) : "GPU";
  return measured.device_name.empty() ? gpu : gpu + ", " + measured.device_name;
}

std::string remark(const std::vector<Measurement>& all, const Measurement& measured) {
  text::Strings parts;
  if (const auto share = share_of_peak(measured); !share.empty())
    parts.push_back(tr("speed.of-peak", {{"share", share}}));
  if (const double speedup = speedup_to_show(all, measured); speedup > 0) {
    parts.push_back(tr("speed.times-cpu", {{"times", figure(speedup)}}));
  }
  parts.push_back(busy_cores_note({&measured}));
  if (measured.simulated) parts.push_back(tr("speed.simulated"));
  return listed(parts, "; ");
}

ChartRow row_of(const std::vector<Measurement>& all, const Measurement& measured) {
  ChartRow row{.name = backend_of(measured),
               .where = where(measured),
               .device = measured.device,
               .outcome = measured.outcome,
               .simulated = measured.simulated};
  if (has_rate(measured)) {
    row.rate = figure(*measured.rate) + " " + measured.unit;
    row.share = measured.simulated ? 0 : *measured.rate;
    if (!measured.simulated && is_positive(measured.expected_rate) && has_sound_roof(measured)) {
      row.expected = *measured.expected_rate;
      row.of_expected = percent(row.share / row.expected);
    }
    row.remark = remark(all, measured);
    double best = *measured.rate;
    for (const BurnPoint& point : measured.burn) best = std::max(best, point.rate);
    for (const BurnPoint& point : measured.burn)
      row.burn.push_back(is_positive(point.rate) ? point.rate / best : 0);
  } else {
    row.outcome = outcome_without_rate(measured);
    row.reason = reason_without_rate(measured);
  }
  row.mark = mark(row.outcome);
  return row;
}

// "GEMM f32", "Convolution: ResNet-50 stem, f32 forward NCHW".
std::string title_of(const Measurement& measured) {
  return workload_title(measured.workload) + (measured.label.empty() ? " " : ": ") +
         kind_of_work(measured);
}

// Until here, a row's shares hold rates.
void rank(std::vector<ChartRow>& rows) {
  std::ranges::stable_sort(rows, [](const ChartRow& first, const ChartRow& second) {
    if (first.rate.empty() != second.rate.empty()) return second.rate.empty();
    return first.share > second.share;
  });
  double highest = 0;
  for (const ChartRow& row : rows) highest = std::max({highest, row.share, row.expected});
  if (highest == 0) return;
  for (ChartRow& row : rows) {
    row.share /= highest;
    row.expected /= highest;
  }
}

}  // namespace

bool has_burn(const Chart& chart) {
  return std::ranges::any_of(chart.rows, [](const ChartRow& row) { return !row.burn.empty(); });
}

bool has_rate(const Measurement& measured) {
  return measured.verified && is_positive(measured.rate);
}

bool has_sound_roof(const Measurement& measured) {
  return measured.share_of_peak.value_or(0) <= 1 && !busy_share({&measured});
}

double speedup_to_show(const std::vector<Measurement>& all, const Measurement& measured) {
  if (!has_rate(measured) || !is_positive(measured.speedup)) return 0;
  const Measurement* cpu = fastest_cpu_row(all, measured);
  return cpu != nullptr && busy_share({cpu}) ? 0 : measured.speedup.value_or(0);
}

Outcome outcome_without_rate(const Measurement& measured) {
  return measured.outcome == Outcome::passed ? Outcome::unknown : measured.outcome;
}

std::string reason_without_rate(const Measurement& measured) {
  return measured.reason.empty() ? tr("speed.no-rate") : tr_bench_reason(measured.reason);
}

std::string workload_title(Workload workload) { return tr("workload-title." + name_of(workload)); }

std::string kind_of_work(const Measurement& measured) {
  const std::string type = measured.dtype == "u8" ? "" : measured.dtype;
  return listed(
      {tr_bench_name(measured.label), listed({type, tr_bench_name(measured.variant)}, " ")});
}

std::string share_of_peak(const Measurement& measured) {
  return is_positive(measured.share_of_peak) && has_sound_roof(measured)
             ? percent(*measured.share_of_peak)
             : "";
}

std::string busy_cores_note(const std::vector<const Measurement*>& rows) {
  const auto share = busy_share(rows);
  return share ? tr("speed.busy", {{"share", percent(*share)}}) : "";
}

std::vector<Chart> charts(const std::vector<Measurement>& measurements) {
  // A GPU is given larger sizes than a CPU, and the two still belong side by side.
  std::map<std::string, std::set<std::string>> shapes;
  for (const Measurement& measured : measurements) {
    if (!measured.shape.empty()) shapes[title_of(measured)].insert(measured.shape);
  }
  std::vector<Chart> result;
  std::map<std::string, std::size_t> places;
  for (const Measurement& measured : measurements) {
    const std::string title = title_of(measured);
    const auto& its_shapes = shapes[title];
    const auto [place, is_new] = places.emplace(title, result.size());
    if (is_new) {
      result.push_back({measured.workload, its_shapes.size() == 1
                                               ? title + " " + tr_bench_name(*its_shapes.begin())
                                               : title});
    }
    ChartRow& row = result[place->second].rows.emplace_back(row_of(measurements, measured));
    if (its_shapes.size() > 1 && !measured.shape.empty())
      row.where += ", " + tr_bench_name(measured.shape);
  }
  for (Chart& chart : result) rank(chart.rows);
  return result;
}

}  // namespace gpuvet::reports
