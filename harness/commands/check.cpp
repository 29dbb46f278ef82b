#include "harness/commands/check.h"

#include "diagnosis/rules/diagnosis.h"
#include "harness/commands/bench.h"
#include "harness/commands/commands.h"
#include "harness/commands/fix_trials.h"
#include "harness/commands/survey.h"
#include "harness/workers/framework_run.h"
#include "probes/machine/gpu_code.h"
#include "probes/packages/frameworks.h"

namespace gpuvet {
namespace {

// A first import from a slow disk, or a first kernel compiled from PTX, takes minutes.
constexpr double default_framework_timeout_seconds = 180;

}  // namespace

Result<CheckChoices> read_check_choices(const Options& options) {
  const auto modules = modules_named(options.imports);
  if (!modules) return modules.error();
  const auto assumed = read_assumptions(options.gpu, options.driver, options.expect);
  if (!assumed) return assumed.error();
  return CheckChoices{*modules, *assumed};
}

Result<Record> check_environment(const Host& host, const Options& options,
                                 const CheckChoices& choices, Record record) {
  Circumstances circumstances{.expected = enum_named<Device>(options.expect.value_or("")),
                              .ran = !options.is_static,
                              .imports = choices.modules};
  if (const Status status = add_active_python(host, record); !status) {
    circumstances.python_trouble = status.error().message;
  }
  if (!record.python && !choices.modules.empty()) {
    return Error{"--import needs a Python, and none could be read; name one with --python"};
  }
  // Another system's Python can only be read.
  if (record.python && record.python->os != host.os()) circumstances.ran = false;
  survey_files(host, choices.modules, record);
  if (choices.assumed.gpu || choices.assumed.driver) {
    assume(choices.assumed, record);
    circumstances.expected = Device::gpu;
    circumstances.ran = false;
  }
  if (circumstances.ran) {
    survey_driver(options, record);
    run_frameworks(record, !options.imports.empty(),
                   options.timeout_seconds.value_or(default_framework_timeout_seconds));
    add_quick_benchmark(options, record);
  }
  if (circumstances.expected != Device::cpu) survey_gpu_code(host, record);
  diagnose(record, circumstances);
  try_path_changes(host, record, [&](const Host& changed, Record trial) {
    trial.machine->driver.cuda.answer = trial.machine->driver.nvml.answer = {};
    survey_files(changed, choices.modules, trial);
    if (trial.machine->driver.is_assumed()) assume(choices.assumed, trial);
    if (circumstances.expected != Device::cpu) survey_gpu_code(changed, trial);
    diagnose(trial, circumstances);
    return trial.findings;
  });
  return record;
}

Result<Record> run_check(const Host& host, const Options& options) {
  const auto choices = read_check_choices(options);
  if (!choices) return choices.error();
  auto record = start_record(host, "check", options);
  if (!record) return record;
  return check_environment(host, options, *choices, *std::move(record));
}

}  // namespace gpuvet
