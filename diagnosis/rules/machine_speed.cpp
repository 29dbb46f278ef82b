#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/facts/figure_names.h"
#include "diagnosis/rules/speed.h"

namespace gpuvet {
namespace {

constexpr double telling_loss = 0.15;
constexpr double telling_fall = 0.1;

void judge_battery(const Machine& machine, bool gpu_expected, Findings& findings) {
  if (!machine.on_battery) return;
  const bool saver = machine.windows && machine.windows->battery_saver;
  findings.push_back(
      {.id = "on-battery",
       .severity = gpu_expected ? Severity::warning : Severity::note,
       .summary = fmt::format("this machine runs on its battery{}, which slows the CPU and the GPU",
                              saver ? " with battery saver on" : ""),
       .fix = "plug it in before you train or measure"});
}

void judge_quota(const Record& record, Findings& findings) {
  const Machine& machine = *record.machine;
  if (!machine.cpu.quota_cores || !machine.root.empty()) return;
  const auto allowed = static_cast<int>(std::ceil(*machine.cpu.quota_cores));
  Finding finding{.id = "threads-over-quota",
                  .severity = Severity::warning,
                  .summary =
                      "more threads are asked for than the container's CPU quota allows, so all of "
                      "them stall by turns",
                  .fix = fmt::format("use at most {}: set OMP_NUM_THREADS={}",
                                     text::counted(allowed, "thread"), allowed)};
  bool any_is_set = false;
  for (const char* name : {"OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"}) {
    const auto value = machine.variables.find(name);
    if (value == machine.variables.end()) continue;
    any_is_set = true;
    if (text::to_integer(value->second) <= allowed) continue;
    finding.evidence.push_back(fmt::format("found: {}={}", name, value->second));
    if (!text::contains(finding.fix, name)) finding.fix += fmt::format(" and {}={}", name, allowed);
  }
  for (const Measurement& row : record.measurements) {
    if (row.threads > allowed)
      add_once(finding.evidence,
               fmt::format("found: {} ran {} threads", row.backend, *row.threads));
  }
  if (finding.evidence.empty()) {
    if (any_is_set || machine.cpu.logical_cores <= 2 * allowed) return;
    finding.severity = Severity::note;
    finding.summary =
        "libraries that start a thread for every core will exceed the container's CPU quota";
    finding.evidence.push_back("found: " + text::counted(machine.cpu.logical_cores, "core") +
                               ", and no variable that limits threads");
  }
  finding.evidence.push_back(
      fmt::format("quota: {:g} cores (the cgroup's)", *machine.cpu.quota_cores));
  findings.push_back(finding);
}

void judge_kernel_variables(const Machine& machine, const Measurement& row, Findings& findings) {
  for (const auto& [name, value] : machine.variables) {
    const Figure* free = find_by(row.figures, &Figure::name, figure_without(name));
    if (free == nullptr || *row.rate > (1 - telling_loss) * free->value) continue;
    findings.push_back(
        {.id = "old-cpu-kernels",
         .severity = Severity::warning,
         .summary = fmt::format("{}={} makes {} {:.0f}% slower than it is on this CPU without it",
                                name, value, row.backend == "openblas" ? "OpenBLAS" : "oneDNN",
                                100 * (1 - *row.rate / free->value)),
         .evidence = {fmt::format("with it: {:.3g} {} from {}", *row.rate, row.unit,
                                  row.implementation),
                      fmt::format("without: {:.3g} {}, measured in turn with that", free->value,
                                  row.unit)},
         .fix = "unset " + name + ", unless it is there to make results repeat on other machines"});
  }
}

// The middle one by its rate.
BurnPoint typical_of(std::span<const BurnPoint> points) {
  std::vector<BurnPoint> sorted(points.begin(), points.end());
  std::ranges::sort(sorted, {}, &BurnPoint::rate);
  return sorted[sorted.size() / 2];
}

std::string describe_point(const BurnPoint& point, const std::string& unit) {
  std::string words = fmt::format("{:.4g} {} after {:.3g} s", point.rate, unit, point.at);
  if (point.clock_mhz) words += fmt::format(", at {:.0f} MHz", *point.clock_mhz);
  if (point.celsius) words += fmt::format(", {:.0f} C", *point.celsius);
  return words;
}

void judge_burn(const Measurement& row, Findings& findings) {
  const std::size_t quarter = row.burn.size() / 4;
  if (quarter < 2) return;
  const std::span early = std::span(row.burn).first(quarter);
  const std::span late = std::span(row.burn).last(quarter);
  const BurnPoint start = typical_of(early);
  const BurnPoint end = typical_of(late);
  // A busy neighbour makes dips; a fall leaves every late stretch below the early ones.
  if (end.rate > (1 - telling_fall) * start.rate ||
      std::ranges::max(late, {}, &BurnPoint::rate).rate >=
          std::ranges::min(early, {}, &BurnPoint::rate).rate) {
    return;
  }
  findings.push_back(
      {.id = "rate-falls",
       .severity = Severity::warning,
       .summary = fmt::format("{} on the {} became {:.0f}% slower under sustained load",
                              row.implementation, row.device == Device::gpu ? "GPU" : "CPU",
                              100 * (1 - end.rate / start.rate)),
       .evidence = {"at first: " + describe_point(start, row.unit),
                    "at last: " + describe_point(end, row.unit)},
       .fix = "the usual causes are heat and a power limit: check the cooling, and on a laptop its "
              "power mode"});
}

}  // namespace

Findings judge_machine_speed(const Record& record, bool gpu_expected) {
  Findings findings;
  judge_battery(*record.machine, gpu_expected, findings);
  judge_quota(record, findings);
  for (const Measurement& row : record.measurements) {
    if (!row.rate) continue;
    judge_kernel_variables(*record.machine, row, findings);
    judge_burn(row, findings);
  }
  if (record.interrupted) {
    findings.push_back(
        {.id = "benchmark-interrupted",
         .severity = Severity::note,
         .summary =
             "Ctrl-C stopped the benchmark; these are the rows and rounds that it had verified"});
  }
  return findings;
}

}  // namespace gpuvet
