#include "diagnosis/rules/diagnosis.h"

#include <fmt/core.h>

#include <algorithm>

#include "catalog/tables/gpus.h"
#include "core/base/lists.h"
#include "diagnosis/rules/cuda_stack.h"
#include "diagnosis/rules/driver.h"
#include "diagnosis/rules/framework.h"
#include "diagnosis/rules/gpu_support.h"
#include "diagnosis/rules/import_order.h"
#include "diagnosis/rules/kernels.h"
#include "diagnosis/rules/measurements.h"
#include "diagnosis/rules/memory_stress.h"
#include "diagnosis/rules/packages.h"
#include "diagnosis/rules/speed.h"
#include "diagnosis/rules/surroundings.h"
#include "diagnosis/rules/verdict.h"
#include "diagnosis/rules/windows.h"

namespace gpuvet {
namespace {

bool seems_to_have_gpu(const Machine& machine) {
  if (machine.has_nvidia_gpu()) return true;
  const Driver& driver = machine.driver;
  if (!driver.cuda.path || driver.cuda.is_stub) return false;
  // A file tree shows no hardware, but whoever installed a driver in it has a GPU. A container
  // under WSL is given Windows' libcuda, which names no release, only together with a GPU.
  const bool given_by_wsl = machine.wsl && driver.has_device_files && !driver_release(driver) &&
                            driver.cuda.answer.worker.outcome == Outcome::skipped;
  return !machine.root.empty() || given_by_wsl;
}

Check machine_check(const Machine& machine) {
  if (!machine.root.empty())
    return {"Machine", Outcome::passed, machine.os_name + ", read from " + machine.root};
  const Cpu& cpu = machine.cpu;
  std::string detail = fmt::format("{}, {}", cpu.name, text::counted(cpu.usable_cores, "core"));
  if (cpu.usable_cores < cpu.logical_cores) detail += fmt::format(" of {}", cpu.logical_cores);
  if (has(cpu.instructions, "avx2"))
    detail += has(cpu.instructions, "avx512f") ? ", AVX-512" : ", AVX2";
  if (const auto memory = machine.memory.limit_bytes.value_or(machine.memory.total_bytes);
      memory > 0) {
    detail += ", " + text::bytes(memory);
  }
  return {"Machine", Outcome::passed, detail + ", " + machine.os_name};
}

Check python_check(const Record& record, const Circumstances& circumstances) {
  if (!circumstances.python_trouble.empty())
    return {"Python", Outcome::unknown, circumstances.python_trouble};
  if (!record.python) return {"Python", Outcome::skipped, "none is active or on PATH"};
  const PythonEnvironment& python = *record.python;
  std::string detail =
      fmt::format("{}, {}, {}", python.version.str(), name_of(python.kind), python.interpreter);
  if (record.frameworks.empty()) detail += ", with no GPU framework";
  return {"Python", Outcome::passed, detail};
}

// A cuBLAS that refuses to work, and that no framework loads, stops nothing that the user does.
bool is_bystander(const Record& record, const Measurement& row) {
  const auto loads_it = [&](const Framework& framework) {
    return !framework.run.used_gpu &&
           (find_by(framework.on_import.libraries, &Library::path, row.library) != nullptr ||
            find_by(framework.on_gpu_use.libraries, &Library::path, row.library) != nullptr);
  };
  const auto shows_gpu_works = [](const Measurement& other) {
    return other.device == Device::gpu && other.verified;
  };
  return record.command == "check" && row.library &&
         std::ranges::none_of(record.frameworks, loads_it) &&
         std::ranges::any_of(record.measurements, shows_gpu_works);
}

Findings judge_benchmark(const RuleContext& context, const Record& record) {
  std::vector<Measurement> on_cpu = record.measurements;
  std::vector<Measurement> on_gpu = record.measurements;
  std::erase_if(on_cpu, [](const Measurement& row) { return row.device != Device::cpu; });
  std::erase_if(on_gpu, [](const Measurement& row) { return row.device != Device::gpu; });
  const bool only_bystanders = std::ranges::all_of(on_gpu, [&](const Measurement& row) {
    return !is_failure(row.outcome) || is_bystander(record, row);
  });
  Findings findings = judge_measurements(on_gpu);
  for (Finding& finding : findings) {
    if (finding.id == "gpu-backend-error" && only_bystanders) finding.severity = Severity::warning;
    if (!context.gpu_expected) finding.severity = Severity::note;
  }
  append(findings, judge_measurements(on_cpu));
  if (context.gpu_expected) {
    append(findings, judge_memory(record));
    append(findings, judge_gpu_speed(record));
  }
  append(findings, judge_machine_speed(record, context.gpu_expected));
  return findings;
}

}  // namespace

void diagnose(Record& record, const Circumstances& circumstances) {
  const Machine& machine = *record.machine;
  const RuleContext context{
      machine, record.python ? &*record.python : nullptr,
      circumstances.expected ? circumstances.expected == Device::gpu : seems_to_have_gpu(machine),
      record.gpu_code};

  const bool assumed = machine.driver.is_assumed();
  Findings findings = assumed ? Findings{} : judge_driver(machine, context.gpu_expected);
  if (context.gpu_expected) add_gpu_support(machine, findings);
  record.checks = {machine_check(machine)};
  append(record.checks,
         assumed ? assumed_checks(machine, findings) : driver_checks(machine, findings));
  // Those lines now show it; what a reader still wants to know is which frameworks are stopped.
  for (Finding& finding : findings) finding.stops.clear();

  Findings above_driver = judge_packages(context, record.frameworks, findings);
  if (record.python) {
    judge_import_order(context, record, circumstances.imports, above_driver);
    judge_openmp(context, record, above_driver);
    judge_surroundings(context, record, above_driver);
  }
  append(findings, std::move(above_driver));
  append(findings, judge_benchmark(context, record));
  append(findings, judge_toolkits(context));
  for (Finding& finding : judge_windows(context, record)) {
    if (find_by(findings, &Finding::id, finding.id) == nullptr)
      findings.push_back(std::move(finding));
  }
  if (record.command == "check") {
    if (!circumstances.python_trouble.empty()) {
      findings.push_back({.id = "python-not-read",
                          .severity = Severity::warning,
                          .summary = circumstances.python_trouble,
                          .fix = "name the interpreter with --python; python -c \"import sys; "
                                 "print(sys.executable)\" prints it"});
    }
    record.checks.push_back(python_check(record, circumstances));
  }
  std::ranges::stable_sort(findings, {}, &Finding::severity);
  record.findings = std::move(findings);
  for (const Framework& framework : record.frameworks) {
    record.checks.push_back(framework_check(context, framework, record.findings));
  }
  append(record.checks, kernel_checks(context, record));
  record.simulated = machine.driver.cuda.answer.simulated || machine.driver.nvml.answer.simulated ||
                     std::ranges::any_of(record.measurements, &Measurement::simulated);
  record.verdict = reach_verdict(record, context.gpu_expected, circumstances.ran);
}

}  // namespace gpuvet
