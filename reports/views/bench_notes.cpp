#include "reports/views/bench_notes.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "reports/views/wording.h"

namespace gpuvet::reports {
namespace {

void add_figure(text::Strings& parts, const char* before, std::optional<double> value,
                const char* unit) {
  if (value) parts.push_back(fmt::format("{}{} {}", before, figure(*value), unit));
}

std::string roofs_in_words(const Roof& roof) {
  text::Strings parts;
  add_figure(parts, "FMA roof ", roof.fma_gflops, "GFLOP/s");
  add_figure(parts, "copy roof ", roof.copy_gbps, "GB/s");
  add_figure(parts, "peak ", roof.peak_gflops, "GFLOP/s");
  add_figure(parts, "memory peak ", roof.peak_gbps, "GB/s");
  return text::join(parts, ", ");
}

// Under the work that drew the most power.
std::string conditions_in_words(const Record& record, const Roof& roof) {
  const Conditions* hardest = nullptr;
  for (const Measurement& row : record.measurements) {
    if (row.device_index != roof.device_index || !row.conditions) continue;
    if (hardest == nullptr || row.conditions->watts > hardest->watts) hardest = &*row.conditions;
  }
  if (hardest == nullptr) return "";
  text::Strings parts;
  add_figure(parts, "", hardest->clock_mhz, "MHz");
  add_figure(parts, "", hardest->watts, "W");
  if (hardest->watts && hardest->power_limit_watts)
    parts.back() += " of " + figure(*hardest->power_limit_watts);
  if (hardest->celsius) parts.push_back(fmt::format("{:.0f} C", *hardest->celsius));
  return parts.empty() ? "" : "under load: " + text::join(parts, ", ");
}

std::string timing_in_words(std::optional<double> value, const std::string& unit) {
  if (!value) return "-";
  if (unit != "s") return figure(*value) + unit;
  return *value < 1 ? figure(*value * 1e3) + " ms" : figure(*value) + " s";
}

}  // namespace

std::vector<BenchNote> device_notes(const Record& record) {
  std::vector<BenchNote> notes;
  for (const Roof& roof : record.roofs) {
    std::string subject = roof.device_index ? fmt::format("GPU {}", *roof.device_index) : "CPU";
    std::string roofs = roofs_in_words(roof);
    if (roof.simulated && !roofs.empty()) roofs += "; " + std::string(simulated_label);
    for (const std::string& words : {roofs, roof.basis, conditions_in_words(record, roof)}) {
      if (!words.empty()) notes.push_back({std::exchange(subject, ""), words});
    }
  }
  return notes;
}

CellTable guide_table(const std::vector<GuideTiming>& timings) {
  CellTable table{{"The guide's test", "Its way, here", "Correct", "It claims", "Why they differ"}};
  for (const GuideTiming& timing : timings) {
    table.lines.push_back(
        {timing.guide + ", " + timing.quantity, timing_in_words(timing.guide_way, timing.unit),
         timing_in_words(timing.correct, timing.unit), timing.claim,
         timing.remark + (timing.simulated ? " (" + std::string(simulated_label) + ")" : "")});
  }
  return table;
}

}  // namespace gpuvet::reports
