#include "harness/bench/framework_benchmarks.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "catalog/language.h"
#include "core/base/json.h"
#include "core/base/lists.h"
#include "core/base/statistics.h"
#include "core/facts/backend_libraries.h"
#include "core/facts/figure_names.h"
#include "harness/bench/job_run.h"
#include "harness/bench/measurement_rows.h"
#include "harness/bench/planning/bench_plan.h"
#include "harness/bench/planning/guides.h"
#include "harness/bench/timing/sampling.h"
#include "harness/cli/progress.h"
#include "harness/workers/framework_variables.h"
#include "harness/workers/worker.h"
#include "kernels/workloads/conv/conv_verify.h"
#include "kernels/workloads/conv/shape.h"
#include "kernels/workloads/gemm/matrices.h"
#include "platform/files/temporary_folder.h"
#include "platform/processes/interrupt.h"
#include "probes/python/bench_script.h"
#include "probes/python/worker_script.h"

namespace gpuvet {
namespace {

constexpr double framework_row_seconds = 0.3;
constexpr double framework_timeout_seconds = 180;
// A case may be silent for as long as a few of its operations take on a slow CPU.
constexpr double slow_flops_per_second = 2e9;
constexpr double max_seconds_at_roof = 0.6;
// Of an output on integers, in a type of 11 bits: with more, Winograd could round by over a half.
constexpr double exact_terms_in_halves = 4;

enum class Settings {
  strict,    // f32 is f32.
  defaults,  // As in the user's own jobs, where an f32 convolution on a GPU may run in TF32.
};

struct FrameworkCase {
  Task task;
  std::optional<int> gpu;
  double bound = 0;  // The allowed error is this share of the sum of |products|, plus `floor`.
  double floor = 0;
  double exact_density = 0;  // The share of weights that are not zero in a run on integers.
  GPUVET_FIELDS(task, gpu, bound, floor, exact_density)
};

// Empty for a convolution that is not a plain forward one.
std::optional<FrameworkCase> case_for(const Task& task, std::optional<int> gpu, Settings settings) {
  if (task.workload == Workload::gemm) {
    return FrameworkCase{task, gpu, rounding_bound(task.dtype, gemm_shape(task).k),
                         rounding_floor(task.dtype)};
  }
  Conv conv = *conv_of(task);
  const bool is_plain = conv.pass == Pass::forward && conv.layout == Layout::nchw &&
                        conv.tuning == ConvTuning::none && conv.shape.groups == 1;
  if (!is_plain) return std::nullopt;
  if (settings == Settings::defaults) conv.dtype = Dtype::tf32;
  // A framework does not tell its algorithm, so it may be Winograd's or an FFT.
  ConvTensors random{.conv = conv};
  random.arithmetic = ConvArithmetic::transformed;
  random.inputs = Inputs::random;
  const auto terms = static_cast<double>(conv.terms());
  random.typical_output = std::sqrt(terms) / 3;
  return FrameworkCase{
      .task = task,
      .gpu = gpu,
      .floor = conv_tolerance(random, random.typical_output),
      .exact_density = std::min(conv.dtype == Dtype::f32 ? 1 : exact_terms_in_halves / terms, 0.5)};
}

struct FrameworkRequest {
  std::string module;
  std::string preset;
  int threads = 1;
  double seconds = 0;
  std::vector<FrameworkCase> cases;
  GPUVET_FIELDS(module, preset, threads, seconds, cases)
};

struct FrameworkReport {
  std::optional<int> index;
  std::string implementation;
  std::vector<double> samples;
  std::optional<MeasurementFault> fault;
  std::string reason;
  GuideSeconds guide_seconds;
  std::string guide_error;
  GPUVET_FIELDS(index, implementation, samples, fault, reason, guide_seconds, guide_error)
};

class FrameworkBench {
 public:
  FrameworkBench(const std::string& module, const BenchChoices& choices, const Facts& facts,
                 Settings settings)
      : choices_(choices),
        facts_(facts),
        settings_(settings),
        request_{module, choices.preset.starts_with(module) ? choices.preset : "", choices.threads,
                 std::min(choices.seconds.value_or(framework_row_seconds), 1.0)} {
    for (const Workload workload : {Workload::gemm, Workload::conv}) {
      if (!has(choices.workloads, workload)) continue;
      if (settings == Settings::strict) add_cases(suite_of(workload), nullptr);
      for (const Gpu& gpu : choices.gpus) add_cases(suite_of(workload), &gpu);
    }
  }

  void run(const std::string& title, std::optional<double> timeout_seconds) {
    if (!skips.empty()) absence = skips.front().reason;
    if (rows.empty()) return;
    const Progress progress(tr("bench-progress.framework", {{"title", title}}));
    const TemporaryFolder scratch;
    VariableChanges variables = framework_variables(scratch.path());
    if (settings_ == Settings::strict) variables["NVIDIA_TF32_OVERRIDE"] = "0";
    for (const char* name : {"OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"}) {
      variables[name] = std::to_string(choices_.threads);
    }
    for (const auto name : team_variables) variables[std::string(name)] = std::nullopt;
    const WorkerRun run =
        run_worker({.arguments = worker_arguments(facts_.python->interpreter),
                    .variables = variables,
                    .input = framework_bench_script(json::encode(request_)),
                    .timeout_seconds = timeout_seconds.value_or(framework_timeout_seconds +
                                                                max_flops_ / slow_flops_per_second),
                    .on_message = [this](std::string_view message) { feed(message); }});
    if (run.outcome != Outcome::passed) note_early_end(title, run);
  }

  void skip_all(const std::string& reason) {
    absence = reason;
    if (rows.empty()) return;
    rows.resize(1);
    rows.front().reason = reason;
  }

  std::vector<Measurement> rows;
  std::vector<Measurement> skips;  // Of what is never sent to the framework.
  GuideSeconds guide_seconds;
  std::string absence = "Ctrl-C came first";  // Why `guide_seconds` is empty.

 private:
  void note_early_end(const std::string& title, const WorkerRun& run) {
    const auto is_open = [](const Measurement& row) { return !row.verified && row.reason.empty(); };
    if (is_interrupted()) {
      std::erase_if(rows, is_open);
    } else if (!current_) {
      // What a framework does at import is for `check` to judge.
      skip_all(
          fmt::format("{} did not start ({}); gpuvet check says why", title, describe_ending(run)));
    } else {
      absence = describe_ending(run);
      withdraw_rate(rows[*current_], run.outcome, absence);
      for (Measurement& row : rows) {
        if (is_open(row)) row.reason = not_run_again(title);
      }
    }
  }

  // The size at which a library did this task, which is known to be safe for the device.
  Task at_measured_size(const Suite& suite, const Task& task, const Measurement& row) const {
    for (std::optional<Task> step = task; step; step = suite.smaller(*step)) {
      const std::string shape = suite.work_of(*step).shape;
      const auto is_it = [&](const Measurement& other) {
        return other.verified && other.device_index == row.device_index &&
               other.label == row.label && other.dtype == row.dtype &&
               other.variant == row.variant && other.shape == shape;
      };
      if (std::ranges::any_of(facts_.measurements, is_it)) return *step;
    }
    return task;
  }

  void add_cases(const Suite& suite, const Gpu* gpu) {
    const Device device = gpu == nullptr ? Device::cpu : Device::gpu;
    Measurement base = row_on(device, gpu, *facts_.machine);
    base.backend = request_.module;
    if (gpu == nullptr) base.threads = choices_.threads;
    // The last backend on a device is its vendor's library.
    const Backend* library = nullptr;
    for (const Backend& backend : suite.backends) {
      if (backend.device == device) library = &backend;
    }
    for (Task task : tasks_for(choices_, suite, *library, gpu)) {
      task = at_measured_size(suite, task, row_for(base, task));
      const auto one_case = case_for(task, base.device_index, settings_);
      if (!one_case) continue;
      if (const std::string reason = why_not(suite, task, base); !reason.empty()) {
        skips.push_back(row_for(base, task));
        skips.back().reason = reason;
        continue;
      }
      request_.cases.push_back(*one_case);
      rows.push_back(row_for(base, task));
      if (settings_ == Settings::defaults) rows.back().variant += defaults_suffix;
      max_flops_ = std::max(max_flops_, suite.work_of(task).flops);
    }
  }

  // Empty where the task is safe to run.
  std::string why_not(const Suite& suite, const Task& task, const Measurement& base) const {
    if (task.dtype != Dtype::f32 && (task.dtype != Dtype::f16 || base.device == Device::cpu)) {
      return "frameworks are measured in f32, and on a GPU in f16";
    }
    const Work work = suite.work_of(task);
    const Memory& memory = facts_.machine->memory;
    // A framework makes a new result before it frees the last.
    if (memory.total_bytes != 0 && 2 * work.bytes > memory.available_bytes) {
      return fmt::format("a framework needs {} for this, and {} is available",
                         text::bytes(2 * work.bytes), text::bytes(memory.available_bytes));
    }
    const Roof* roof = find_by(facts_.roofs, &Roof::device_index, base.device_index);
    const bool has_watchdog = base.device == Device::gpu && facts_.machine->os == Os::windows;
    if (has_watchdog && roof != nullptr && roof->fma_gflops &&
        work.flops / 1e9 / *roof->fma_gflops > max_seconds_at_roof) {
      return "in one launch, this would come near the 2 s after which Windows resets a GPU; give a "
             "smaller --size";
    }
    return "";
  }

  void feed(std::string_view message) {
    const FrameworkReport report = json::decode<FrameworkReport>(message).value_or({});
    if (!report.guide_seconds.empty()) guide_seconds = report.guide_seconds;
    if (!report.guide_error.empty()) absence = "it ended in " + report.guide_error;
    if (!report.index || static_cast<std::size_t>(*report.index) >= rows.size()) return;
    current_ = *report.index;
    Measurement& row = rows[*current_];
    row.implementation = report.implementation;
    row.reason = report.reason;
    row.fault = report.fault;
    if (report.fault) row.outcome = Outcome::failed;
    if (report.samples.empty() || std::ranges::min(report.samples) <= 0) return;
    for (const double sample : report.samples) row.samples.push_back(with_six_digits(sample));
    row.rounds = {{median(row.samples)}};
    row.stopped = StopReason::time_up;
    const Task& task = request_.cases[*current_].task;
    settle_rate(row, task);
    // Nothing tells whether tensor cores did the work, and so which peak is its own.
    if (settings_ == Settings::defaults) return;
    if (const Roof* roof = find_by(facts_.roofs, &Roof::device_index, row.device_index)) {
      add_expectation(row, suite_of(task.workload).work_of(task), *roof);
    }
  }

  const BenchChoices& choices_;
  const Facts& facts_;
  Settings settings_;
  FrameworkRequest request_;
  double max_flops_ = 0;
  std::optional<std::size_t> current_;
};

// One convolution on each GPU. The libraries read their settings once, so it needs a new process.
std::vector<Measurement> rows_with_defaults(const std::string& module, const std::string& title,
                                            BenchChoices choices, const Facts& facts,
                                            std::optional<double> timeout_seconds) {
  std::erase_if(choices.gpus, [&](const Gpu& gpu) {
    return std::ranges::none_of(facts.measurements, [&](const Measurement& row) {
      return row.verified && row.backend == module && row.device_index == gpu.index &&
             row.workload == Workload::conv && row.dtype == "f32";
    });
  });
  choices.workloads = {Workload::conv};
  choices.dtypes = {Dtype::f32};
  choices.breadth = Breadth::headline;
  FrameworkBench bench(module, choices, facts, Settings::defaults);
  bench.run(title, timeout_seconds);
  return bench.rows;
}

}  // namespace

void run_framework_benchmarks(const BenchChoices& choices, const text::Strings& installed,
                              std::optional<double> timeout_seconds, Facts& facts) {
  for (const auto& [module, title] : framework_backends) {
    const bool is_named = has(choices.backends, module);
    if (!is_named &&
        (!choices.backends.empty() || !choices.with_frameworks || !has(installed, module)))
      continue;
    FrameworkBench bench(module, choices, facts, Settings::strict);
    if (!has(installed, module)) {
      bench.skip_all(
          fmt::format("{} is not installed here; name its environment with --python", title));
    } else if (is_interrupted()) {
      bench.rows.clear();
    } else {
      bench.run(title, timeout_seconds);
    }
    append(bench.rows, bench.skips);
    drop_repeated_skips(bench.rows);
    append(facts.measurements, bench.rows);
    if (!is_interrupted()) {
      append(facts.measurements,
             rows_with_defaults(module, title, choices, facts, timeout_seconds));
    }
    const Preset* preset = find_by(presets, &Preset::name, choices.preset);
    if (preset != nullptr && preset->module == module) {
      facts.guide_timings = guide_timings(*preset, choices.shape->m, bench.guide_seconds,
                                          bench.absence, facts.measurements);
    }
  }
}

}  // namespace gpuvet
