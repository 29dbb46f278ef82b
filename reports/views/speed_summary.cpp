#include "reports/views/speed_summary.h"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <set>
#include <tuple>

#include "catalog/language.h"
#include "catalog/reasons.h"
#include "core/base/lists.h"
#include "core/facts/side_by_side.h"
#include "reports/views/bench_table.h"
#include "reports/views/wording.h"

namespace gpuvet::reports {
namespace {

std::string rate_with_unit(const Measurement* row) {
  return row != nullptr ? figure(*row->rate) + " " + row->unit : "";
}

std::string times_cpu(const std::vector<Measurement>& rows, const Measurement& row) {
  const Measurement* cpu = row.device == Device::gpu ? fastest_cpu_row(rows, row) : nullptr;
  if (cpu == nullptr) return "";
  return busy_share({cpu}) ? "-" : figure(*row.rate / *cpu->rate) + "x";
}

// "4096^3" for a square.
std::string short_shape(const Measurement& row) {
  const text::Strings sides = text::split(row.shape, "x");
  const bool is_cube = sides.size() == 3 && sides[0] == sides[1] && sides[1] == sides[2];
  return is_cube ? sides[0] + "^3" : tr_bench_name(row.shape);
}

CellTable table_of_backends(std::vector<Measurement> rows, const std::string& title) {
  std::ranges::stable_sort(rows, std::greater{}, &Measurement::rate);
  CellTable table{{title, tr("speed.device"), tr("speed.rate"), "GPU/CPU", tr("speed.share"),
                   tr("speed.size")}};
  for (const Measurement& row : rows) {
    table.lines.push_back(
        {backend_title(row), row.device_index ? "GPU " + std::to_string(*row.device_index) : "CPU",
         rate_with_unit(&row), times_cpu(rows, row), share_of_peak(row), short_shape(row)});
  }
  return table;
}

// The rows that stand for the others: on each device, the first work of each workload and type,
// where possible one that the CPU did too. A further GPU has only its first.
std::vector<const Measurement*> leading_rows(const std::vector<Measurement>& rows) {
  std::vector<const Measurement*> order;
  order.reserve(rows.size());
  for (const Measurement& row : rows) order.push_back(&row);
  std::ranges::stable_sort(order, {}, [&](const Measurement* row) {
    return std::tuple(row->device == Device::cpu, row->device_index,
                      fastest_cpu_row(rows, *row) == nullptr);
  });
  std::vector<const Measurement*> leaders;
  std::set<std::pair<Workload, std::string>> kinds;
  std::set<std::optional<int>> devices;
  for (const Measurement* row : order) {
    const bool is_new_gpu = row->device_index && devices.insert(row->device_index).second;
    if (kinds.emplace(row->workload, row->dtype).second || is_new_gpu) leaders.push_back(row);
  }
  std::ranges::stable_sort(leaders, {}, [](const Measurement* row) {
    const std::array types{"f32", "tf32", "f16", "bf16", "f64"};
    return std::pair(row->workload,
                     std::ranges::find(types, std::string_view(row->dtype)) - types.begin());
  });
  return leaders;
}

text::Strings line_of_work(const std::vector<Measurement>& rows, const Measurement& row) {
  const Measurement* gpu = row.device == Device::gpu ? &row : nullptr;
  const Measurement* cpu = gpu != nullptr ? fastest_cpu_row(rows, row) : &row;
  const bool computes = row.workload == Workload::gemm || row.workload == Workload::conv;
  std::string work =
      workload_title(row.workload) + " " + (computes ? row.dtype : tr_bench_name(row.variant));
  if (row.workload == Workload::gemm)
    work += " " + short_shape(row) +
            (cpu != nullptr && cpu->shape != row.shape ? " (CPU " + short_shape(*cpu) + ")" : "");
  if (row.device_index > 0) work += ", GPU " + std::to_string(*row.device_index);
  const auto title = [](const Measurement* one) {
    return one != nullptr ? backend_title(*one) : "";
  };
  return {work,
          rate_with_unit(cpu),
          rate_with_unit(gpu),
          times_cpu(rows, row),
          share_of_peak(row),
          listed({title(cpu), title(gpu)}, " / ")};
}

CellTable table_of_work(const std::vector<Measurement>& rows) {
  CellTable table{
      {tr("speed.work"), "CPU", "GPU", "GPU/CPU", tr("speed.share"), tr("speed.backends")}};
  for (const Measurement* leader : leading_rows(rows)) {
    const Measurement& beside_cpu = fastest_like(rows, *leader, true);
    const Measurement& best = fastest_like(rows, *leader, false);
    table.lines.push_back(line_of_work(rows, beside_cpu));
    if (best.shape == beside_cpu.shape || best.device == Device::cpu) continue;
    // The GPU's own size stands alone, as the line above has the comparison.
    table.lines.push_back(line_of_work({}, best));
  }
  return table;
}

void drop_empty_columns(CellTable& table) {
  for (std::size_t column = table.headings.size(); column-- > 0;) {
    const auto is_filled = [&](const text::Strings& line) { return !line[column].empty(); };
    if (std::ranges::any_of(table.lines, is_filled)) continue;
    const auto at = static_cast<std::ptrdiff_t>(column);
    table.headings.erase(table.headings.begin() + at);
    for (text::Strings& line : table.lines) line.erase(line.begin() + at);
  }
}

}  // namespace

SpeedSummary speed_summary(const Record& record) {
  std::vector<Measurement> rated = record.measurements;
  std::erase_if(rated, [](const Measurement& row) { return !has_rate(row); });
  const std::vector<Chart> all = charts(rated);
  SpeedSummary summary;
  if (all.size() == 1) {
    summary.table = table_of_backends(
        rated, workload_title(rated.front().workload) + " " + rated.front().dtype);
  } else {
    summary.table = table_of_work(rated);
  }
  drop_empty_columns(summary.table);
  for (const Chart& chart : all) append(summary.notes, burn_lines(chart));
  if (std::ranges::any_of(rated, &Measurement::simulated))
    summary.notes.push_back("GPU: " + tr("speed.simulated"));
  // In a short run, the user chose each row.
  if (all.size() > 1) return summary;
  // A backend that fails at every shape would crowd out the finding that says why.
  constexpr int most_of_one_backend = 3;
  std::map<std::string, int> counts;
  for (const BenchNote& gap : gap_notes(record)) {
    if (++counts[gap.subject] <= most_of_one_backend)
      summary.notes.push_back(gap.subject + ": " + gap.text);
  }
  return summary;
}

text::Strings burn_lines(const Chart& chart) {
  constexpr std::size_t points = 5;
  text::Strings lines;
  for (const ChartRow& row : chart.rows) {
    if (row.burn.size() < points) continue;
    text::Strings shares;
    for (std::size_t point = 0; point < points; ++point)
      shares.push_back(percent(row.burn[point * (row.burn.size() - 1) / (points - 1)]));
    lines.push_back(tr("speed.burn", {{"name", row.name}, {"shares", text::join(shares, " -> ")}}));
  }
  return lines;
}

}  // namespace gpuvet::reports
