#include "reports/prometheus/prometheus_report.h"

#include <algorithm>
#include <chrono>

#include "core/base/text.h"
#include "reports/prometheus/exposition.h"
#include "reports/views/chart.h"

namespace gpuvet::reports {
namespace prometheus {
namespace {

constexpr Gauge verdict_gauge{"verdict", "1 for the status of the run, and 0 for the others."};
constexpr Gauge created_gauge{"created_timestamp_seconds", "When the run was made."};
constexpr Gauge finding_gauge{"finding", "How many findings have this id."};
constexpr Gauge rate_gauge{"rate", "A verified rate. A simulated one is no performance figure."};
constexpr Gauge failed_gauge{"row_failed", "1 for a row that failed, and 0 for a verified one."};
constexpr Gauge peak_gauge{"peak_ratio", "A rate as a share of the device's peak."};
constexpr Gauge compared_gauge{"compare_verdict",
                               "1 for the verdict of the comparison, and 0 for the others."};
constexpr Gauge later_rate_gauge{"compare_rate", "The later rate of a compared row."};
constexpr Gauge change_gauge{"compare_change_ratio",
                             "The change of a row's rate: -0.15 is 15% slower, and -1 a failure."};
constexpr Gauge slower_gauge{"compare_slower", "1 for a row that is slower or fails now."};
constexpr Gauge machines_gauge{"compare_machines", "How many machines are in this state."};
constexpr Gauge state_gauge{"compare_machine_state", "1 for the state of a machine."};
constexpr Gauge machine_change_gauge{"compare_machine_change_ratio",
                                     "The change of a machine's rates."};

// A sample for each value of the enum, so that a series does not vanish when it is zero.
template <NamedEnum Enum, class Count>
void add_each(Exposition& out, const Gauge& gauge, std::string_view label, Count count_of) {
  for (int at = 0; !listed_name(value_names(Enum{}), at).empty(); ++at) {
    const auto value = static_cast<Enum>(at);
    out.add(gauge, {{label, name_of(value)}}, static_cast<double>(count_of(value)));
  }
}

std::optional<double> unix_time_of(const std::string& created) {
  std::vector<int> parts;
  for (const std::string& part : text::split(created, "-T:Z")) {
    constexpr int last_year = 9999;
    const auto number = text::to_integer(part);
    if (number && *number <= last_year) parts.push_back(static_cast<int>(*number));
  }
  if (parts.size() != 6) return std::nullopt;
  const auto date = std::chrono::year(parts[0]) / parts[1] / parts[2];
  if (!date.ok()) return std::nullopt;
  const auto days = static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
  return ((days * 24 + parts[3]) * 60 + parts[4]) * 60 + parts[5];
}

template <class Row>
Labels labels_of_row(const Row& row) {
  const auto number = [](std::optional<int> value) { return value ? std::to_string(*value) : ""; };
  return {{"workload", name_of(row.workload)},
          {"backend", row.backend},
          {"dtype", row.dtype},
          {"shape", row.shape},
          {"variant", row.variant},
          {"device", name_of(row.device)},
          {"gpu", number(row.device_index)},
          {"threads", number(row.threads)},
          {"unit", row.unit}};
}

void add_measured(Exposition& out, const Measurement& row) {
  const bool has_rate = row.verified && row.rate;
  if (!has_rate && !is_failure(row.outcome)) return;
  Labels labels = labels_of_row(row);
  labels.emplace_back("sustained", row.burn.empty() ? "" : "true");
  out.add(failed_gauge, labels, has_rate ? 0 : 1);
  if (!has_rate) return;
  out.add(rate_gauge, labels, *row.rate);
  if (row.share_of_peak && has_sound_roof(row)) out.add(peak_gauge, labels, *row.share_of_peak);
}

void add_compared_rows(Exposition& out, const Record& record, const Compared& compared) {
  std::map<int, std::string> machines;  // By record.
  for (int at = 0; compared.mode == CompareMode::outliers && at < std::ssize(compared.records);
       ++at)
    machines[at] = compared.records[at].file;
  for (const ComparedMachine& machine : compared.machines) {
    for (const int at : machine.after) machines[at] = machine.name;
  }
  for (const Comparison& row : record.comparisons) {
    Labels labels = labels_of_row(row);
    labels.emplace_back("machine", machines[row.record]);
    out.add(change_gauge, labels, row.change);
    out.add(slower_gauge, labels, row.verdict == Change::slower ? 1 : 0);
    if (row.after) out.add(later_rate_gauge, labels, *row.after);
  }
}

void add_compared(Exposition& out, const Record& record, const Compared& compared) {
  add_each<Change>(out, compared_gauge, "verdict",
                   [&](Change one) { return one == compared.verdict; });
  add_compared_rows(out, record, compared);
  if (compared.machines.empty()) return;
  add_each<MachineState>(out, machines_gauge, "state", [&](MachineState one) {
    return std::ranges::count(compared.machines, one, &ComparedMachine::state);
  });
  for (const ComparedMachine& machine : compared.machines) {
    out.add(state_gauge, {{"machine", machine.name}, {"state", name_of(machine.state)}}, 1);
    if (machine.change) out.add(machine_change_gauge, {{"machine", machine.name}}, *machine.change);
  }
}

Exposition exposition_of(const Record& record) {
  const bool simulated =
      record.simulated || std::ranges::any_of(record.measurements, &Measurement::simulated);
  Exposition out({{"command", record.command}, {"simulated", simulated ? "true" : "false"}});
  add_each<VerdictStatus>(out, verdict_gauge, "status",
                          [&](VerdictStatus one) { return one == record.verdict.status; });
  if (const auto created = unix_time_of(record.created)) out.add(created_gauge, {}, *created);
  std::map<std::pair<std::string, Severity>, int> findings;
  for (const Finding& finding : record.findings) ++findings[{finding.id, finding.severity}];
  for (const auto& [finding, count] : findings)
    out.add(finding_gauge, {{"id", finding.first}, {"severity", name_of(finding.second)}}, count);
  for (const Measurement& row : record.measurements) add_measured(out, row);
  if (record.compared) add_compared(out, record, *record.compared);
  return out;
}

}  // namespace
}  // namespace prometheus

std::string prometheus_report(const Record& record) {
  return prometheus::exposition_of(record).str();
}

}  // namespace gpuvet::reports
