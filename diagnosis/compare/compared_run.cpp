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

Row row_of(const Measurement& measured, bool cpu_too_busy) {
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
    for (const Control control : {&Round::large_control_seconds, &Round::team_control_seconds}) {
      const auto speed = statistics::speed_by_large_control(measured, control);
      if (!speed) break;
      row.by_large_control.push_back(*speed);
    }
  }
  return row;
}

bool has_finding(const Record& record, std::string_view id) {
  return std::ranges::any_of(record.findings, [&](const Finding& one) {
    return one.id == id || find_by(one.adopted, &AdoptedFinding::id, id) != nullptr;
  });
}

void add_health(Run& run, const Record& record) {
  for (const Finding& one : record.findings) {
    if (one.severity == Severity::error)
      run.errors.push_back({one.id, one.summary, one.stops, one.layer.value_or(Layer::none)});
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
    if (row.speed) similar[{key.device, key.workload, control}].push_back(&*row.speed);
    for (statistics::Speed& speed : row.by_large_control)
      similar[{key.device, key.workload, ++control}].push_back(&speed);
  }
  for (const auto& [kind, speeds] : similar) statistics::pool_noise(speeds);
}

// Without the team control, nothing shows what the distance between the cores did to a row. The
// more its samples swing, the more that can be.
statistics::Speed by_lone_control(const Row& row, const RowKey& key) {
  statistics::Speed speed = row.by_large_control.front();
  if (key.threads > 1) speed.ratio->luck = std::hypot(speed.ratio->luck, speed.swing / 2);
  return speed;
}

// Runs that each stay in one mood can make the wrong control look steadier. So a library that is
// known to work as a team keeps the team control, unless the drifts leave no doubt.
statistics::Speed by_likelier_control(const Row& row, const RowKey& key,
                                      const std::vector<double>& drifts) {
  constexpr double odds_of_known_team = 49;
  const BackendLibrary* library = library_of_backend(key.backend);
  const bool is_team = library != nullptr && library->shares_panels && key.threads > 1;
  const double odds = (is_team ? odds_of_known_team : 1) * std::pow(drifts[0] / drifts[1], 2);
  const double team_chance = odds / (1 + odds);
  const bool by_team = odds > 1;
  statistics::Speed speed = row.by_large_control[by_team ? 1 : 0];
  const double gap = row.by_large_control[by_team ? 0 : 1].ratio->centre - speed.ratio->centre;
  speed.rival = gap * (by_team ? 1 - team_chance : team_chance);
  return speed;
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
    run.rows.emplace(std::move(key), row_of(measured, run.cpu_too_busy));
  }
  pool_similar_rows(run);
  add_health(run, record);
  return run;
}

void drop_older_controls(std::vector<Run>& runs, const std::vector<int>& compared) {
  int newest = 1;
  for (const int at : compared) {
    if (!runs[at].is_check()) newest = std::max(newest, runs[at].control_version);
  }
  for (const int at : compared) {
    Run& run = runs[at];
    run.has_older_controls = run.control_version < newest;
    if (!run.has_older_controls) continue;
    for (auto& [key, row] : run.rows) {
      if (key.device != Device::cpu || !row.speed) continue;
      row.speed->ratio.reset();
      row.by_large_control.clear();
    }
  }
}

void choose_controls(std::vector<Run>& runs) {
  std::map<RowKey, std::vector<double>> drifts;  // Of the ratio to each control, over all runs.
  for (const Run& run : runs) {
    for (const auto& [key, row] : run.rows) {
      if (!row.speed || !row.speed->ratio || run.is_check()) continue;
      const std::size_t count = row.by_large_control.size();
      std::vector<double>& sums = drifts.try_emplace(key, count).first->second;
      sums.resize(std::min(sums.size(), count));
      for (std::size_t i = 0; i < sums.size(); ++i)
        sums[i] += row.by_large_control[i].drift_variance;
    }
  }
  for (Run& run : runs) {
    for (auto& [key, row] : run.rows) {
      const auto found = drifts.find(key);
      if (!row.speed || found == drifts.end() || found->second.empty()) continue;
      const std::vector<double>& sums = found->second;
      if (run.is_check()) {
        row.speed->ratio.reset();  // It is to another control than theirs.
      } else if (row.speed->ratio) {
        row.speed =
            sums.size() == 1 ? by_lone_control(row, key) : by_likelier_control(row, key, sums);
      }
    }
  }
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
