#include "diagnosis/compare/compared_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "catalog/reasons.h"
#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/facts/backend_libraries.h"

namespace gpuvet::compare {
namespace {

RowKey key_of(const Measurement& measured) {
  // Records from before variants hold only the plain GEMM.
  const bool plain = measured.workload == Workload::gemm && measured.variant == "NN";
  return {.device = measured.device,
          .workload = measured.workload,
          .dtype = measured.dtype,
          .shape = measured.shape,
          .variant = plain ? "" : measured.variant,
          .backend = measured.backend,
          .device_index = measured.device_index,
          .threads = measured.threads,
          .unit = measured.unit,
          .simulated = measured.simulated,
          .sustained = measured.sustained || !measured.burn.empty()};
}

Row row_of(const Measurement& measured, const RowKey& key, bool cpu_too_busy) {
  const double rate = measured.rate.value_or(0);
  Row row{.verified = measured.verified && std::isnormal(rate) && rate > 0,
          .failed = is_failure(measured.outcome),
          .started = !measured.implementation.empty(),
          .device_name = measured.device_name};
  if (!row.verified) {
    row.reason =
        measured.reason.empty() ? say("compared-row.unverified") : bench_reason_in(measured.reason);
  } else if (cpu_too_busy && measured.device == Device::cpu) {
    row.reason = say("compared-row.busy");
  } else {
    row.speed = statistics::speed_of(measured);
    row.by_large_control = statistics::speed_by_large_control(measured, 0);
    if (row.by_large_control) row.states = statistics::round_states(measured, team_share_of(key));
    if (!row.states.empty())
      row.by_both_controls = statistics::speed_by_large_control(measured, team_share_of(key));
  }
  return row;
}

bool has_finding(const Record& record, std::string_view id) {
  return std::ranges::any_of(record.findings, [&](const Finding& one) {
    return one.id == id || find_by(one.adopted, &AdoptedFinding::id, id) != nullptr;
  });
}

void add_health(Run& run, const Record& record) {
  const auto is_only_by_name = [&](const std::string& name) {
    const Framework* framework = find_by(record.frameworks, &Framework::name, name);
    return framework != nullptr && framework->only_by_name;
  };
  for (const Finding& one : record.findings) {
    if (one.severity != Severity::error) continue;
    run.errors.push_back({one.id, one.summary, one.stops, one.layer.value_or(Layer::none),
                          !one.stops.empty() && std::ranges::all_of(one.stops, is_only_by_name)});
  }
  for (const Framework& one : record.frameworks) {
    text::Strings& needs = run.frameworks[one.name];
    for (const Framework& other : record.frameworks) {
      if (has(one.needs, other.module)) needs.push_back(other.name);
    }
  }
}

void pool_similar_rows(Run& run) {
  std::map<std::tuple<Device, Workload, int>, std::vector<statistics::Speed*>> similar;
  for (auto& [key, row] : run.rows) {
    int control = 0;
    for (auto* speed : {&row.speed, &row.by_large_control, &row.by_both_controls}) {
      if (*speed) similar[{key.device, key.workload, control++}].push_back(&**speed);
    }
  }
  for (const auto& [kind, speeds] : similar) statistics::pool_noise(speeds);
}

// A backend that never started leaves rows without its threads or its device.
const Row* failed_start(const Run& run, const RowKey& key) {
  for (const auto& [other, row] : run.rows) {
    if (other.backend != key.backend || other.device != key.device) continue;
    const bool same_work = other.workload == key.workload && other.dtype == key.dtype &&
                           other.shape == key.shape && other.variant == key.variant;
    if (row.failed && same_work && !other.threads && !other.device_index) return &row;
  }
  return nullptr;
}

}  // namespace

Words title_of(const RowKey& key) {
  const std::string workload = key.workload == Workload::gemm ? "GEMM" : name_of(key.workload);
  Words work = list_of(Joint::words, Lines{workload, key.dtype, bench_name_in(key.shape),
                                           bench_name_in(key.variant)});
  if (key.sustained) work = say("compared-row.sustained", {{"work", work}});
  std::string device = key.device == Device::gpu ? "GPU" : "CPU";
  if (key.device_index) device += fmt::format(" {}", *key.device_index);
  Words title = say("compared-row.title", {{"work", work}, {"device", device}});
  if (key.threads) title = say("compared-row.threads", {{"title", title}, {"count", *key.threads}});
  if (key.repeat == 0) return title;
  return say("compared-row.repeat", {{"title", title}, {"count", key.repeat}});
}

Run run_of(const Record& record, std::string file) {
  Run run{.file = std::move(file),
          .command = record.command,
          .created = record.created,
          .status = record.verdict.status,
          .simulated = record.simulated,
          .interrupted = record.interrupted,
          .only_read_files = !record.question.ran,
          .chose_frameworks = !record.question.imports.empty(),
          .cpu_too_busy = has_finding(record, "cpu-too-busy"),
          .aspects = aspects_of(record)};
  if (record.machine) {
    run.machine = record.machine->id;
    run.host = text::lower(record.machine->host_name);
    run.cpu = record.machine->cpu.name;
    const DriverAnswer& answer = record.machine->driver.cuda.answer;
    if (!answer.gpus.empty()) run.gpu = answer.gpus.front().name;
    const bool tried = record.command == "bench" || answer.worker.outcome != Outcome::skipped;
    if (answer.status == 0 && !record.machine->variables.contains("CUDA_VISIBLE_DEVICES")) {
      run.gpus = static_cast<int>(answer.gpus.size());
    }
    run.gpu_broken =
        tried && run.status == VerdictStatus::broken && !record.machine->driver.works();
  }
  std::map<RowKey, int> repeats;
  for (const Measurement& measured : record.measurements) {
    run.control_version = std::max(run.control_version, measured.control_version.value_or(1));
    RowKey key = key_of(measured);
    if (run.rows.contains(key)) key.repeat = ++repeats[key];
    Row row = row_of(measured, key, run.cpu_too_busy);
    if (row.speed && !row.by_large_control)
      row.distance_beside = statistics::distance_beside(measured, record.measurements);
    run.rows.emplace(key, std::move(row));
  }
  pool_similar_rows(run);
  add_health(run, record);
  return run;
}

// A library whose threads share panels feels half of it or more. Any other may feel none.
double team_share_of(const RowKey& key) {
  const BackendLibrary* library = library_of_backend(key.backend);
  return library != nullptr && library->shares_panels && key.threads > 1 ? 0.75 : 0.5;
}

std::optional<Words> failure_of(const Run& run, const RowKey& key, bool expected) {
  const auto found = run.rows.find(key);
  if (found != run.rows.end() && found->second.failed) return found->second.reason;
  if (run.interrupted) return std::nullopt;
  if (const Row* row = failed_start(run, key)) return row->reason;
  if (!expected) return std::nullopt;
  if (run.gpus && key.device_index >= run.gpus) {
    return say("compared-row.gpu-gone", {{"index", *key.device_index}, {"count", *run.gpus}});
  }
  std::optional<Words> reason;
  for (const auto& [other, row] : run.rows) {
    if (other.backend != key.backend || other.device != key.device) continue;
    if (row.verified || (row.started && !row.failed)) return std::nullopt;
    if (other.workload == key.workload && other.dtype == key.dtype) reason = row.reason;
  }
  if (!reason && key.device == Device::gpu && run.gpu_broken)
    return say("compared-row.gpu-unusable");
  return reason;
}

}  // namespace gpuvet::compare
