#include "diagnosis/compare/compared_run.h"

#include <fmt/core.h>

#include <cmath>

#include "core/base/text.h"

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
          .sustained = !measured.burn.empty()};
}

Row row_of(const Measurement& measured) {
  Row row{.failed = is_failure(measured.outcome),
          .reason = measured.reason.empty() ? "it has no verified rate" : measured.reason,
          .device_name = measured.device_name};
  const double rate = measured.rate.value_or(0);
  if (measured.verified && std::isnormal(rate) && rate > 0) {
    row.speed = statistics::speed_of(measured);
    row.reason.clear();
  }
  return row;
}

void pool_similar_rows(Run& run) {
  std::map<std::pair<Device, Workload>, std::vector<statistics::Speed*>> similar;
  for (auto& [key, row] : run.rows) {
    if (row.speed) similar[{key.device, key.workload}].push_back(&*row.speed);
  }
  for (const auto& [kind, speeds] : similar) statistics::pool_noise(speeds);
}

}  // namespace

std::string title_of(const RowKey& key) {
  text::Strings work{key.workload == Workload::gemm ? "GEMM" : name_of(key.workload), key.dtype,
                     key.shape, key.variant, key.sustained ? "sustained" : ""};
  std::erase(work, "");
  std::string title = text::join(work, " ") + (key.device == Device::gpu ? ", GPU" : ", CPU");
  if (key.device_index) title += fmt::format(" {}", *key.device_index);
  if (key.threads) title += ", " + text::counted(*key.threads, "thread");
  return key.repeat == 0 ? title : fmt::format("{} (repeat {})", title, key.repeat);
}

Run run_of(const Record& record, std::string file) {
  Run run{.file = std::move(file),
          .created = record.created,
          .status = record.verdict.status,
          .simulated = record.simulated,
          .interrupted = record.interrupted,
          .aspects = aspects_of(record)};
  if (record.machine) {
    run.machine = record.machine->id;
    run.cpu = record.machine->cpu.name;
    const DriverAnswer& answer = record.machine->driver.cuda.answer;
    const bool tried = record.command == "bench" || answer.worker.outcome != Outcome::skipped;
    if (answer.status == 0 && !record.machine->variables.contains("CUDA_VISIBLE_DEVICES")) {
      run.gpus = static_cast<int>(answer.gpus.size());
    }
    run.gpu_broken =
        tried && run.status == VerdictStatus::broken && !record.machine->driver.works();
  }
  std::map<RowKey, int> repeats;
  for (const Measurement& measured : record.measurements) {
    RowKey key = key_of(measured);
    if (run.rows.contains(key)) key.repeat = ++repeats[key];
    run.rows.emplace(std::move(key), row_of(measured));
  }
  pool_similar_rows(run);
  return run;
}

std::optional<std::string> failure_of(const Run& run, const RowKey& key, bool expected) {
  const auto found = run.rows.find(key);
  if (found != run.rows.end() && found->second.failed) return found->second.reason;
  if (run.interrupted) return std::nullopt;
  // A backend that never started leaves rows without its threads or its device.
  for (const auto& [other, row] : run.rows) {
    if (other.backend != key.backend || other.device != key.device) continue;
    const bool same_work = other.workload == key.workload && other.dtype == key.dtype &&
                           other.shape == key.shape && other.variant == key.variant;
    if (row.failed && same_work && !other.threads && !other.device_index) return row.reason;
  }
  if (!expected) return std::nullopt;
  if (run.gpus && key.device_index >= run.gpus) {
    return fmt::format("GPU {} is gone: the driver offers {}", *key.device_index, *run.gpus);
  }
  std::optional<std::string> reason;
  for (const auto& [other, row] : run.rows) {
    if (other.backend != key.backend || other.device != key.device) continue;
    if (row.speed) return std::nullopt;
    if (other.workload == key.workload && other.dtype == key.dtype) reason = row.reason;
  }
  if (!reason && key.device == Device::gpu && run.gpu_broken) return "the GPU is not usable";
  return reason;
}

}  // namespace gpuvet::compare
