#include "diagnosis/rules/verdict.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/base/lists.h"
#include "core/base/text.h"
#include "probes/packages/frameworks.h"

namespace gpuvet {
namespace {

template <class Matches>
text::Strings frameworks_where(const Record& record, Matches matches) {
  text::Strings names;
  for (const Framework& framework : record.frameworks) {
    if (framework.computes && !framework.incidental && matches(framework))
      names.push_back(framework.name);
  }
  return names;
}

std::string work(const text::Strings& names) {
  return text::join_with_and(names) + (names.size() == 1 ? " works" : " work");
}

// The question that the verdict depends on and that went unanswered.
std::optional<std::string> open_question(const Record& record) {
  for (const Finding& finding : record.findings) {
    if (has(text::Strings{"python-not-read", "python-not-started", "other-gpu-build",
                          "framework-not-located"},
            finding.id)) {
      return "Not everything could be checked: " + finding.summary + ".";
    }
  }
  return std::nullopt;
}

bool modules_say_nothing(const Record& record) {
  return !record.frameworks.empty() && std::ranges::all_of(record.frameworks, [](const auto& one) {
    return !one.computes && one.build == Build::unknown;
  });
}

bool has_framework_installed(const PythonEnvironment& python) {
  return std::ranges::any_of(framework_kinds(), [&](const FrameworkKind& kind) {
    return kind.computes && std::ranges::any_of(python.packages, [&](const Package& package) {
             return has(std::array{kind.module, kind.package}, package.name) ||
                    package.name == text::lower(kind.name) ||
                    std::string(kind.package) == package.name + "-gpu";
           });
  });
}

std::optional<Verdict> gpu_works_verdict(const Record& record) {
  const auto all = frameworks_where(record, [](const Framework&) { return true; });
  const auto on_gpu =
      frameworks_where(record, [](const Framework& one) { return one.run.used_gpu; });
  if (!all.empty()) {
    if (on_gpu != all) return std::nullopt;
    return Verdict{VerdictStatus::gpu_works, work(all) + " on the GPU, and the results are right."};
  }
  const bool computed = std::ranges::any_of(record.measurements, [](const auto& row) {
    return row.device == Device::gpu && row.verified;
  });
  if (!computed) return std::nullopt;
  if (modules_say_nothing(record) && record.python && has_framework_installed(*record.python)) {
    return Verdict{VerdictStatus::unknown,
                   "The GPU computes correctly through the driver, but these modules may not use "
                   "it; add their framework to --import."};
  }
  return Verdict{VerdictStatus::gpu_works,
                 record.command == "bench"
                     ? "The GPU's results are right."
                     : "The GPU computes correctly through the driver; no framework was tried."};
}

Verdict cpu_only_verdict(const Record& record, bool ran) {
  std::string summary = record.machine->has_nvidia_gpu() ? "The NVIDIA GPU is not used, as expected"
                                                         : "There is no NVIDIA GPU here";
  if (!record.machine->root.empty()) summary = "No GPU is expected for this file tree";
  const auto working = frameworks_where(record, [](const Framework& one) {
    return one.run.imported() && one.run.steps.back().outcome == Outcome::passed;
  });
  if (!working.empty())
    return {VerdictStatus::cpu_only, fmt::format("{}; {} on the CPU.", summary, work(working))};
  return {VerdictStatus::cpu_only,
          summary + (ran ? ", and no error was found." : ", and the files show no error.")};
}

Verdict static_verdict(const Record& record) {
  const Driver& driver = record.machine->driver;
  if (find_by(record.findings, &Finding::id, "library-predates-gpu") != nullptr) {
    return {VerdictStatus::unknown,
            "cuDNN or cuBLAS is older than the GPU; only a run there shows whether it works."};
  }
  if (!driver.cuda.path && !driver.is_assumed())
    return {VerdictStatus::unknown, "The driver's library was not found."};
  if (modules_say_nothing(record)) {
    return {VerdictStatus::unknown,
            "The files show no error, but not whether these modules use a GPU; add their framework "
            "to --import."};
  }
  const auto unread =
      frameworks_where(record, [](const Framework& one) { return one.build != Build::cuda; });
  if (!unread.empty()) {
    return {VerdictStatus::unknown,
            "The files do not show whether " + text::join_with_and(unread) + " can use a GPU."};
  }
  if (find_by(record.findings, &Finding::id, "kernels-compiled-at-start") != nullptr) {
    return {VerdictStatus::gpu_expected,
            "The GPU should work after a slow first start, but nothing was run."};
  }
  return {VerdictStatus::gpu_expected,
          "The files show nothing in the GPU's way, but nothing was run."};
}

Verdict verdict_without_errors(const Record& record, bool is_gpu_expected, bool ran) {
  if (auto verdict = gpu_works_verdict(record)) return *verdict;
  if (!is_gpu_expected) return cpu_only_verdict(record, ran);
  if (!ran) return static_verdict(record);
  return {VerdictStatus::unknown, "No error was found, but no computation ran on the GPU."};
}

}  // namespace

std::optional<Verdict> broken_verdict(const Findings& findings) {
  const auto errors = std::ranges::count(findings, Severity::error, &Finding::severity);
  if (errors == 0) return std::nullopt;
  const Finding& first = *find_by(findings, &Finding::severity, Severity::error);
  std::string summary = first.summary;
  // A summary that starts with a file's name keeps its case.
  for (const std::string_view word : {"the ", "this ", "a ", "an ", "no ", "there "}) {
    if (summary.starts_with(word)) summary[0] = static_cast<char>(summary[0] - 'a' + 'A');
  }
  if (!first.stops.empty() && !text::contains(summary, first.stops.front())) {
    summary += ", which stops " + text::join_with_and(first.stops);
  }
  if (errors > 1) summary += fmt::format(" (and {})", text::counted(errors - 1, "more error"));
  return Verdict{VerdictStatus::broken, summary + "."};
}

Verdict reach_verdict(const Record& record, bool is_gpu_expected, bool ran) {
  if (auto verdict = broken_verdict(record.findings)) {
    const auto fine = frameworks_where(record, [&](const Framework& one) {
      const Check* check = find_by(record.checks, &Check::name, one.name);
      return one.run.used_gpu && check != nullptr && check->outcome == Outcome::passed;
    });
    if (!fine.empty()) verdict->summary += " " + work(fine) + " on the GPU.";
    return *verdict;
  }
  if (const auto question = open_question(record)) return {VerdictStatus::unknown, *question};
  Verdict verdict = verdict_without_errors(record, is_gpu_expected, ran);
  if (const auto warnings =
          std::ranges::count(record.findings, Severity::warning, &Finding::severity);
      warnings > 0) {
    verdict.summary += fmt::format(" See {}.", text::counted(warnings, "warning"));
  }
  return verdict;
}

}  // namespace gpuvet
