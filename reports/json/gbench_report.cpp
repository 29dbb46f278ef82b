#include "reports/json/gbench_report.h"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <numeric>

#include "core/base/json.h"
#include "core/base/statistics.h"
#include "core/base/text.h"

namespace gpuvet::reports {
namespace gbench {
namespace {

constexpr double nanoseconds = 1e9;

struct Object {
  json::Value value{.kind = json::Value::Kind::object};

  Object& nest(std::string_view key, json::Value member) {
    value.keys.emplace_back(key);
    value.items.push_back(std::move(member));
    return *this;
  }
  template <class T>
  Object& set(std::string_view key, const T& member) {
    return nest(key, json::to_value(member));
  }
};

// It leaves out versions and device names, so that it matches across an update.
std::string stable_name(const Measurement& row) {
  text::Strings parts{name_of(row.workload), row.backend, row.dtype, row.shape, row.variant};
  parts.push_back(row.device_index ? fmt::format("gpu:{}", *row.device_index)
                                   : name_of(row.device));
  if (row.threads) parts.push_back(fmt::format("threads:{}", *row.threads));
  std::erase(parts, "");
  for (std::string& part : parts) {
    part = text::replace_all(text::join(text::words(part), "_"), "/", "_");
  }
  return text::join(parts, "/");
}

// Rounds are independent of each other, which a U test assumes and samples are not.
std::vector<double> repetitions_of(const Measurement& row) {
  std::vector<double> times;
  times.reserve(row.rounds.size());
  for (const Round& round : row.rounds) times.push_back(round.seconds);
  if (times.empty()) times = row.samples;
  if (times.empty() && row.seconds) times = {*row.seconds};
  return times;
}

std::vector<std::pair<std::string, double>> aggregates_of(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const double deviation = std::sqrt(squares / (count - 1));
  return {{"mean", mean},
          {"median", median(values)},
          {"stddev", deviation},
          {"cv", mean > 0 ? deviation / mean : 0}};
}

struct Family {
  const Measurement& row;
  std::string name;
  std::size_t index = 0;
  std::size_t repetitions = 1;

  Object entry(const std::string& aggregate) const {
    Object object;
    object.set("name", aggregate.empty() ? name : name + "_" + aggregate)
        .set("family_index", index)
        .set("per_family_instance_index", 0)
        .set("run_name", name)
        .set("run_type", std::string(aggregate.empty() ? "iteration" : "aggregate"))
        .set("repetitions", repetitions)
        .set("threads", row.threads.value_or(1));
    return object;
  }

  // Only elapsed time is measured, and readers need both fields.
  json::Value timed(Object object, std::size_t iterations, double time, double rate) const {
    object.set("iterations", iterations)
        .set("real_time", time)
        .set("cpu_time", time)
        .set("time_unit", std::string("ns"));
    if (row.rate) object.set(row.unit, rate);
    const std::string label = row.implementation + (row.simulated ? " (simulated)" : "");
    if (!label.empty()) object.set("label", label);
    return std::move(object.value);
  }
};

void add_family(Family family, std::vector<json::Value>& entries) {
  const Measurement& row = family.row;
  std::vector<double> times = row.verified ? repetitions_of(row) : std::vector<double>{};
  if (times.empty()) {
    Object failure = family.entry("");
    failure.set("repetition_index", 0)
        .set("error_occurred", true)
        .set("error_message", row.reason.empty() ? name_of(row.outcome) : row.reason);
    entries.push_back(family.timed(std::move(failure), 0, 0, 0));
    return;
  }
  family.repetitions = times.size();
  const double work = row.rate.value_or(0) * row.seconds.value_or(0);
  std::vector<double> rates;
  for (double& time : times) {
    Object repetition = family.entry("");
    repetition.set("repetition_index", rates.size());
    rates.push_back(time > 0 ? work / time : 0);
    time *= nanoseconds;
    entries.push_back(family.timed(std::move(repetition), 1, time, rates.back()));
  }
  if (times.size() < 2) return;
  const auto of_times = aggregates_of(times);
  const auto of_rates = aggregates_of(rates);
  for (std::size_t i = 0; i < of_times.size(); ++i) {
    const auto& [name, time] = of_times[i];
    Object aggregate = family.entry(name);
    aggregate.set("aggregate_name", name)
        .set("aggregate_unit", std::string(name == "cv" ? "percentage" : "time"));
    entries.push_back(family.timed(std::move(aggregate), times.size(), time, of_rates[i].second));
  }
}

json::Value context_of(const Record& record) {
  const Machine machine = record.machine.value_or(Machine{});
  Object context;
  context.set("date", record.created)
      .set("host_name", machine.host_name.empty() ? machine.id : machine.host_name)
      .set("executable", std::string("gpuvet"))
      .set("num_cpus", machine.cpu.logical_cores)
      .set("caches", text::Strings{})
      .set("library_build_type", std::string("release"))
      .set("json_schema_version", 1)
      .set("gpuvet_version", record.gpuvet_version)
      .set("cpu", machine.cpu.name);
  if (const auto driver = machine.driver.version()) context.set("nvidia_driver", *driver);
  if (record.simulated) context.set("simulated", std::string("true"));
  return std::move(context.value);
}

}  // namespace
}  // namespace gbench

std::string gbench_report(const Record& record) {
  json::Value entries{.kind = json::Value::Kind::array};
  std::map<std::string, int> uses;
  std::size_t families = 0;
  for (const Measurement& row : record.measurements) {
    if (!row.verified && row.outcome == Outcome::skipped) continue;
    std::string name = gbench::stable_name(row);
    // Readers pool the entries of one name.
    if (const int use = ++uses[name]; use > 1) name += fmt::format("/copy:{}", use);
    gbench::add_family({row, name, families++}, entries.items);
  }
  gbench::Object report;
  report.nest("context", gbench::context_of(record)).nest("benchmarks", std::move(entries));
  return json::write(report.value, json::Layout::indented) + '\n';
}

}  // namespace gpuvet::reports
