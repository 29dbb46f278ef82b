#include "harness/bench/job_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/base/json.h"
#include "core/base/lists.h"
#include "core/base/path.h"
#include "core/facts/backend_libraries.h"
#include "harness/bench/measurement_rows.h"
#include "harness/workers/worker.h"
#include "kernels/backends/cuda/gpu_backends.h"
#include "platform/host.h"
#include "platform/processes/interrupt.h"

namespace gpuvet {
namespace {

constexpr const char* stopped_by_user = "Ctrl-C came before it was measured";

// cuDNN loads its parts when it first needs them, and ends the process with these words.
bool died_for_a_missing_part(const Measurement& row) {
  constexpr std::array complaints{"Could not load library", "Could not locate",
                                  "Unable to load any of", "Invalid handle. Cannot load symbol",
                                  "Please make sure"};
  return row.outcome == Outcome::crashed && std::ranges::any_of(complaints, [&](const char* words) {
           return text::contains(row.reason, words);
         });
}

// A framework puts these folders within reach by itself. The library's own comes first, so that
// its parts are of one release.
void put_parts_in_reach(const std::string& library, const text::Strings& others,
                        VariableChanges& variables) {
  const Host& host = real_host();
  const bool windows = host.os() == Os::windows;
  const std::string name = windows ? "PATH" : "LD_LIBRARY_PATH";
  text::Strings folders{path::parent(library)};
  // NVIDIA's wheels lie side by side, as nvidia/cudnn/lib and nvidia/cuda_nvrtc/lib.
  if (const std::string wheels = path::parent(path::parent(folders[0]));
      path::filename(wheels) == "nvidia") {
    const std::string leaf = path::filename(folders[0]);
    for (const std::string& wheel : host.list(wheels))
      add_once(folders, path::join(path::join(wheels, wheel), leaf));
  }
  if (const auto inherited = host.variable(name).value_or(""); !inherited.empty())
    folders.push_back(inherited);
  append(folders, others);
  variables[name] = text::join(folders, windows ? ";" : ":");
}

// Whether the library proved to be of no use here, as opposed to faulty at work.
bool is_unusable(const BenchReport& report) {
  const Measurement& row = report.row;
  if (!row.library || is_interrupted()) return false;
  if (died_for_a_missing_part(row)) return true;
  if (report.stage == BenchStage::measuring) return false;
  if (row.outcome == Outcome::unknown) return false;
  return row.device == Device::cpu || report.stage == BenchStage::loading ||
         row.outcome == Outcome::failed;
}

void note_ending(Measurement& row, const WorkerRun& run) {
  // A fault that was reported first is the cause of whatever followed.
  if (run.outcome == Outcome::passed || row.fault) return;
  if (!is_interrupted()) {
    withdraw_rate(row, run.outcome, describe_ending(run));
  } else if (row.verified && !row.burn.empty()) {
    row.stopped = StopReason::interrupted;
  } else if (!row.verified && row.reason.empty()) {
    row.reason = stopped_by_user;
  }
}

}  // namespace

std::string describe_ending(const WorkerRun& run) {
  const std::string_view said = last_words(run);
  if (said.empty()) return "the worker " + run.ending;
  return fmt::format("the worker {}; it last printed: {}", run.ending, said);
}

std::string not_run_again(const std::string& title) {
  return title + " was not run again after it failed";
}

VariableChanges worker_variables(const BackendRequest& backend) {
  VariableChanges variables;
  for (const BackendLibrary& library : backend_libraries) {
    if (!library.thread_variable.empty())
      variables[std::string(library.thread_variable)] = std::to_string(backend.threads);
  }
  for (const auto name : team_variables) variables[std::string(name)] = std::nullopt;
  // Our PTX stays out of the driver's cache in the user's home. An old cuBLAS needs that cache, or
  // it compiles for minutes.
  if (backend.library.empty()) variables["CUDA_CACHE_DISABLE"] = "1";
  for (const char* name : precision_variables) variables[name] = std::nullopt;
  // Google Benchmark takes its flags from these.
  for (const char* name : {"BENCHMARK_OUT", "BENCHMARK_LIST_TESTS", "BENCHMARK_PERF_COUNTERS",
                           "BENCHMARK_MIN_WARMUP_TIME", "BENCHMARK_DRY_RUN"}) {
    variables[name] = std::nullopt;
  }
  return variables;
}

JobRun::JobRun(BenchJob planned)
    : job(std::move(planned)), ended_(!job.request.row.reason.empty()) {
  for (const Task& task : job.request.tasks) {
    Measurement& row = rows.emplace_back(row_for(job.request.row, task));
    if (!ended_) row.reason = stopped_by_user;
    if (ended_ && !job.request.keeps_size) row.shape.clear();
  }
}

std::vector<std::size_t> JobRun::open_tasks() const {
  std::vector<std::size_t> open;
  for (std::size_t index = 0; !ended_ && index < rows.size(); ++index) {
    if (!visited_ || rows[index].verified) open.push_back(index);
  }
  return open;
}

// A report for each task that was begun, and at least one.
JobRun::Reports JobRun::attempt(const std::string& library, int round,
                                const std::function<void(std::size_t)>& on_report) const {
  BenchRequest request = job.request;
  request.round = round;
  request.backend.library = library;
  if (!library.empty()) request.row.library = library;
  request.tasks.clear();
  for (const std::size_t index : open_tasks()) request.tasks.push_back(job.request.tasks[index]);
  VariableChanges variables = worker_variables(request.backend);
  if (job.late_folders) put_parts_in_reach(library, *job.late_folders, variables);
  if (!job.without_variable.empty()) variables[job.without_variable] = std::nullopt;

  Reports reports{
      {.task = request.tasks.front(), .row = row_for(request.row, request.tasks.front())}};
  const auto feed = [&](std::string_view message) {
    const auto report = json::decode<BenchReport>(message);
    const auto index = static_cast<std::size_t>(report ? report->index : -1);
    if (message != heartbeat_message && index <= reports.size() && index < request.tasks.size()) {
      reports.resize(index + 1);
      reports.back() = *report;
    }
    on_report(reports.size() - 1);
  };
  const WorkerRun run = run_worker({.arguments = own_worker(backend_worker_name),
                                    .variables = variables,
                                    .input = json::encode(request),
                                    .timeout_seconds = request.timeout_seconds,
                                    .on_message = feed});
  note_ending(reports.back().row, run);
  return reports;
}

JobRun::Reports JobRun::find_working_library(const std::function<void(std::size_t)>& on_report) {
  std::optional<BenchReport> refusal;
  text::Strings reasons;
  for (const std::string& library : text::Strings(job.libraries)) {
    Reports reports = attempt(library, 0, on_report);
    const BenchReport& first = reports.front();
    if (!is_unusable(first)) {
      job.libraries = {library};
      return reports;
    }
    if (first.row.device == Device::gpu && first.stage == BenchStage::starting &&
        first.row.outcome == Outcome::failed && !refusal)
      refusal = first;
    const std::string& reason = first.row.reason;
    reasons.push_back(reason.starts_with(library) ? reason
                                                  : fmt::format("{}: {}", library, reason));
  }
  BenchReport none{.task = job.request.tasks.front(), .row = rows.front()};
  none.row.reason = fmt::format("{} did not load: {}", job.title, text::join(reasons, "; "));
  return {refusal.value_or(none)};
}

void JobRun::visit(int round, const std::function<void(std::size_t)>& on_report) {
  const std::vector<std::size_t> open = open_tasks();
  if (open.empty()) return;
  const Reports reports =
      visited_ ? attempt(job.libraries.front(), round, on_report) : find_working_library(on_report);
  for (std::size_t at = 0; at < reports.size(); ++at) {
    Task& task = job.request.tasks[open[at]];
    if (visited_) {
      add_round(rows[open[at]], reports[at].row, task);
    } else {
      task = reports[at].task;
      rows[open[at]] = reports[at].row;
    }
  }
  const BenchReport& last = reports.back();
  const bool started = last.stage == BenchStage::measuring;
  ended_ =
      !started || last.row.outcome == Outcome::crashed || last.row.outcome == Outcome::timed_out;
  if (!visited_ && !is_interrupted()) {
    // One row says why a backend did not start.
    if (!started) rows.resize(1);
    for (std::size_t index = reports.size(); index < rows.size(); ++index) {
      rows[index].reason = not_run_again(job.title);
    }
  }
  visited_ = true;
}

}  // namespace gpuvet
