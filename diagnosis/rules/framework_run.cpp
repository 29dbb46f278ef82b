#include "diagnosis/rules/framework_run.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/shell.h"
#include "diagnosis/rules/windows.h"

namespace gpuvet {
namespace {

text::Strings last_words(const WorkerRun& worker) {
  constexpr std::size_t shown = 4;
  text::Strings lines;
  const std::string output = worker.printed + worker.errors;
  for (const auto line : text::lines(output)) {
    if (!text::trim(line).empty()) lines.push_back("printed: " + std::string(line));
  }
  if (lines.size() > shown) lines.erase(lines.begin(), lines.end() - shown);
  return lines;
}

std::string import_fix(const RuleContext& context, const Framework& framework, const Step& step) {
  const std::string command = shell::command(
      context.machine.shell, {context.python->interpreter, "-c", "import " + framework.module});
  if (text::contains(step.detail, "No module named")) {
    return "install the module that is named above; " + command + " shows who asks for it";
  }
  return "gpuvet does not know this cause; " + command + " shows the whole error";
}

std::string allocator_fix(const Framework& framework) {
  if (framework.module == "paddle") {
    return "its allocator may have taken it all: set FLAGS_allocator_strategy=auto_growth";
  }
  const bool on_torch = framework.module == "torch" || has(framework.needs, "torch");
  return fmt::format("its allocator may have taken or fragmented it: unset {}any memory fraction",
                     on_torch ? "PYTORCH_CUDA_ALLOC_CONF and " : "");
}

// The steps need a few kilobytes, so the memory was gone before they began.
void explain_short_memory(const RuleContext& context, const Framework& framework,
                          Finding& finding) {
  constexpr std::uint64_t enough_to_start = std::uint64_t{1} << 30;
  const auto& gpus = context.machine.driver.nvml.answer.gpus;
  const auto fullest = std::ranges::min_element(gpus, {}, &Gpu::free_bytes);
  finding.id = "gpu-memory-short";
  finding.summary = framework.name + " cannot get GPU memory even for a tiny computation";
  finding.fix = allocator_fix(framework);
  if (fullest == gpus.end() || fullest->free_bytes == 0) return;
  finding.evidence.push_back(fmt::format("free: {} of {} on {}, before it started",
                                         text::bytes(fullest->free_bytes),
                                         text::bytes(fullest->memory_bytes), fullest->name));
  if (fullest->free_bytes < enough_to_start) {
    finding.summary = "other processes hold the GPU's memory";
    finding.fix =
        "end the processes that nvidia-smi lists, or choose another GPU with CUDA_VISIBLE_DEVICES";
  }
}

Finding failure(const RuleContext& context, const Framework& framework, const Step& step) {
  const FrameworkRun& run = framework.run;
  const std::string& name = framework.name;
  Finding finding{
      .evidence = {"found: " + step.detail},
      .fix = "gpuvet does not know this cause; attach its report to a bug report for " + name};
  if (step.outcome == Outcome::timed_out) {
    finding.id = "framework-hang";
    finding.summary = fmt::format("{} hangs at the {} step", name, step.name);
    finding.fix = "on a slow or busy machine, raise --timeout; otherwise restart and try again";
  } else if (step.outcome == Outcome::crashed) {
    finding.id = "framework-crash";
    finding.summary = fmt::format("{} ends the process at the {} step", name, step.name);
  } else if (run.fell_back) {
    finding.id = "cpu-fallback";
    finding.summary = fmt::format("{} silently runs the {} step on the CPU", name, step.name);
  } else if (run.wrong_result) {
    finding.id = "framework-wrong-result";
    finding.summary = fmt::format("{} computes a wrong result at the {} step", name, step.name);
    finding.fix = "if gpuvet's own GEMM is right on that device, reinstall " + name +
                  "; otherwise suspect the driver or the hardware";
  } else if (!run.imported()) {
    finding.id = "import-failed";
    finding.summary = fmt::format("`import {}` fails", framework.module);
    finding.fix = import_fix(context, framework, step);
  } else if (found_gpu_busy(step)) {
    finding.id = "gpu-busy";
    finding.summary = "the GPU refuses " + name + ": it is busy or unavailable";
    finding.fix =
        "if nvidia-smi shows the compute mode as exclusive, end the process that holds the GPU, or "
        "choose another with CUDA_VISIBLE_DEVICES; otherwise restart";
  } else if (ran_out_of_memory(step)) {
    explain_short_memory(context, framework, finding);
  } else {
    finding.id = "framework-step-failed";
    finding.summary = fmt::format("{} fails at the {} step", name, step.name);
  }
  if (step.outcome != Outcome::failed) append(finding.evidence, last_words(run.worker));
  finding.evidence.push_back("location: " + framework.location);
  return finding;
}

}  // namespace

bool found_gpu_busy(const Step& step) { return text::contains(step.detail, "busy or unavailable"); }

bool ran_out_of_memory(const Step& step) {
  return text::contains(step.detail, "ALLOC_FAILED") ||
         text::contains(text::lower(step.detail), "out of memory");
}

Findings judge_run(const RuleContext& context, const Framework& framework) {
  const FrameworkRun& run = framework.run;
  if (auto cause = windows_cause_of_failure(context, framework)) return {*std::move(cause)};
  if (const Step* step = run.failed_step()) return {failure(context, framework, *step)};
  if (run.worker.outcome == Outcome::unknown) {
    text::Strings evidence{"python: " + context.python->interpreter};
    append(evidence, last_words(run.worker));
    return {{.id = "python-not-started",
             .severity = Severity::warning,
             .summary = "the Python interpreter " + run.worker.ending,
             .evidence = evidence,
             .fix = "check that it runs here, or use --static to read its files only"}};
  }
  if (!context.gpu_expected || run.gpu_available != false || framework.build == Build::other)
    return {};
  const Step* step = find_by(run.steps, &Step::name, "GPU available");
  Finding finding{
      .id = "gpu-unavailable",
      .summary = fmt::format("{} does not find the GPU, and runs on the CPU", framework.name),
      .evidence = {"found: " + (step != nullptr ? step->detail : "")},
      .fix = "gpuvet does not know this cause; attach its report to a bug report for " +
             framework.name};
  append(finding.evidence, last_words(run.worker));
  return {finding};
}

}  // namespace gpuvet
