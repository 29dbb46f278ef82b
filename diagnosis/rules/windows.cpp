#include "diagnosis/rules/windows.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/shell.h"

namespace gpuvet {
namespace {

using WindowsCause = std::optional<Finding>;

std::uint64_t commit_per_process(const Framework& framework) {
  std::uint64_t bytes = 0;
  for (const LoadPrediction* prediction : {&framework.on_import, &framework.on_gpu_use}) {
    for (const Library& library : prediction->libraries) bytes += library.commit_bytes;
  }
  return bytes;
}

Finding paging_file(const RuleContext& context, const Framework& framework, std::string summary) {
  Finding finding{
      .id = "paging-file-too-small",
      .summary = std::move(summary),
      .evidence = {fmt::format(
          "needed: {} in each process that loads {}'s DLLs, data loader workers included",
          text::bytes(commit_per_process(framework)), framework.name)},
      .fix =
          "run SystemPropertiesPerformance, and under Advanced, Virtual memory let Windows manage "
          "the paging file, on a disk with free space; or close programs and use fewer workers"};
  if (const auto& windows = context.machine.windows) {
    finding.evidence.push_back(
        fmt::format("found: {} free of a commit limit of {}; paging file: {}",
                    text::bytes(windows->commit_available_bytes),
                    text::bytes(windows->commit_limit_bytes), name_of(windows->paging_file)));
  }
  return finding;
}

// A paging file that Windows manages grows, so only a fixed limit can be judged beforehand.
WindowsCause paging_file_at_risk(const RuleContext& context, const Framework& framework) {
  constexpr int usual_workers = 8;
  const auto& windows = context.machine.windows;
  if (!windows ||
      (windows->paging_file != PagingFile::none && windows->paging_file != PagingFile::fixed)) {
    return std::nullopt;
  }
  const int workers = std::min(usual_workers, context.machine.cpu.usable_cores);
  if (commit_per_process(framework) * (workers + 1) <= windows->commit_available_bytes)
    return std::nullopt;
  return paging_file(
      context, framework,
      fmt::format("the paging file may be too small for {} with {}, which gives error 1455",
                  framework.name, text::counted(workers, "worker")));
}

WindowsCause no_avx(const RuleContext& context, const Framework& framework) {
  const Cpu& cpu = context.machine.cpu;
  if (cpu.instructions.empty() || has(cpu.instructions, "avx") || !context.machine.root.empty()) {
    return std::nullopt;
  }
  return Finding{
      .id = "cpu-lacks-avx",
      .summary =
          fmt::format("this CPU has no AVX, which the usual builds of {} need", framework.name),
      .evidence = {"cpu: " + cpu.name},
      .fix =
          "in a virtual machine, pass the host's CPU features through; otherwise install "
          "a build without AVX, or use another machine"};
}

WindowsCause non_ascii_path(const RuleContext& context, const Framework& framework) {
  constexpr int utf8_code_page = 65001;
  const auto& windows = context.machine.windows;
  const bool is_ascii =
      std::ranges::all_of(framework.location, [](unsigned char c) { return c < 0x80; });
  if (is_ascii || (windows && windows->code_page == utf8_code_page)) return std::nullopt;
  return Finding{
      .id = "non-ascii-path",
      .summary = fmt::format("{} is in a folder whose name is not ASCII, which it can fail on",
                             framework.name),
      .evidence = {"location: " + framework.location},
      .fix = "create the environment in a folder with a plain name, such as C:\\envs\\ml"};
}

Finding initialisation_failed(const Framework& framework) {
  return {.id = "dll-initialisation-failed",
          .summary = fmt::format("a DLL of {} is found, but fails as it starts (error 1114)",
                                 framework.name),
          .fix =
              "the usual cause is an old Visual C++ runtime, though gpuvet found none: install "
              "https://aka.ms/vc14/vc_redist.x64.exe, and restart. Antivirus software can also do "
              "this"};
}

// The worker ends the text of a failed import with "[WinError 126] in FILE".
WindowsCause other_extension_fails(const RuleContext& context, const Framework& framework,
                                   const std::string& detail) {
  constexpr std::string_view label = "] in ";
  const auto at = detail.find(label, detail.find("[WinError "));
  if (at == std::string::npos) return std::nullopt;
  const std::string file = detail.substr(at + label.size());
  if (has(framework.native_modules, file)) return std::nullopt;
  return Finding{
      .id = "import-failed",
      .summary = fmt::format("`import {}` fails, because a module that it imports does not load",
                             framework.module),
      .fix = "this names the DLL at fault:\n" +
             shell::command(context.machine.shell,
                            {"gpuvet", "deps", file, "--python", context.python->interpreter})};
}

WindowsCause cause_of(const RuleContext& context, const Framework& framework,
                      const std::string& detail) {
  if (mentions(detail, {"WinError 1455]", "error code is 1455", "0xC000012D"})) {
    return paging_file(
        context, framework,
        fmt::format("the paging file is too small to load {} (error 1455)", framework.name));
  }
  if (mentions(detail, {"WinError 1114]", "0xC000001D", "0xC0000142"})) {
    if (auto cause = no_avx(context, framework)) return cause;
  }
  if (mentions(detail, {"WinError 1114]"})) return initialisation_failed(framework);
  // Paddle passes UTF-8 paths to Windows' narrow functions, and then reports error 126.
  if (mentions(detail, {"UnicodeDecodeError", "UnicodeEncodeError", "error code is 126"})) {
    if (auto cause = non_ascii_path(context, framework)) return cause;
  }
  return other_extension_fails(context, framework, detail);
}

WindowsCause rival_runtime(const RuleContext& context, const Framework& framework) {
  const LoadPrediction& prediction = framework.on_import;
  if (prediction.rivals.empty() || !prediction.problems.empty()) return std::nullopt;
  const Library& rival = prediction.rivals.front();
  return Finding{
      .id = "vc-runtime-import-order",
      .severity = Severity::note,
      .summary = fmt::format("{} can fail with error 1114 if it is imported after {}",
                             framework.name, rival.package),
      .evidence = {fmt::format("found: {} ({}), from {}", *rival.path, rival.version->str(),
                               context.package_and_version(rival.package)),
                   "needed: 14.40 or later; a process keeps the first msvcp140.dll that it loads"},
      .fix = fmt::format("import {} first", framework.module)};
}

bool computed_correctly(const FrameworkRun& run) {
  return run.worker.outcome == Outcome::passed && run.failed_step() == nullptr &&
         !run.wrong_result && run.steps.size() > 1 && run.steps.back().outcome == Outcome::passed;
}

Findings framework_risks(const RuleContext& context, const Framework& framework) {
  Findings findings;
  const auto warn = [&](WindowsCause cause, Severity severity = Severity::warning) {
    if (!cause) return;
    cause->severity = severity;
    findings.push_back(*std::move(cause));
  };
  warn(paging_file_at_risk(context, framework));
  if (framework.module == "paddle") {
    warn(non_ascii_path(context, framework),
         computed_correctly(framework.run) ? Severity::note : Severity::warning);
    if (!framework.run.imported()) warn(no_avx(context, framework));
  }
  if (auto note = rival_runtime(context, framework)) findings.push_back(*std::move(note));
  return findings;
}

// Beside a framework that gpuvet checks, TensorFlow may be there only for its tools.
WindowsCause tensorflow_without_gpu(const RuleContext& context, const Record& record) {
  if (context.python == nullptr || !context.gpu_expected) return std::nullopt;
  const Package* package = find_by(context.python->packages, &Package::name, "tensorflow");
  if (package == nullptr || Version::parse(package->version) < Version{2, 11}) return std::nullopt;
  const auto checked = [&](const char* module) {
    return find_by(record.frameworks, &Framework::module, module);
  };
  const Framework* tensorflow = checked("tensorflow");
  const bool is_alone = tensorflow != nullptr && !tensorflow->incidental &&
                        checked("torch") == nullptr && checked("paddle") == nullptr;
  return Finding{
      .id = "tensorflow-no-windows-gpu",
      .severity = is_alone ? Severity::error : Severity::warning,
      .summary = "this TensorFlow cannot use the GPU: support on Windows ended with 2.10",
      .evidence = {"found: tensorflow " + package->version},
      .fix =
          "use TensorFlow under WSL 2; or, with Python 3.10 or older, CUDA 11.2 and cuDNN 8.1:\n" +
          context.commands().install({"tensorflow<2.11"})};
}

WindowsCause stale_terminal(const WindowsFacts& windows) {
  text::Strings evidence;
  for (const auto& folder : windows.new_path_folders) {
    if (mentions(text::lower(folder), {"cuda", "cudnn", "tensorrt", "python", "conda"})) {
      evidence.push_back("missing: " + folder);
    }
  }
  if (windows.new_cuda_path) evidence.push_back("saved: CUDA_PATH=" + *windows.new_cuda_path);
  if (evidence.empty()) return std::nullopt;
  return Finding{
      .id = "terminal-variables-stale",
      .severity = Severity::note,
      .summary = "this terminal's PATH or CUDA_PATH is not what a new terminal would get",
      .evidence = evidence,
      .fix = "unless you changed them on purpose, open a new terminal, and restart your IDE"};
}

// From release 536.40, the Windows driver moves what does not fit into system memory.
WindowsCause video_memory_spills(const Machine& machine) {
  if (machine.driver.version() < Version{536, 40}) return std::nullopt;
  for (const DriverLibrary* witness : {&machine.driver.nvml, &machine.driver.cuda}) {
    for (const Gpu& gpu : witness->answer.gpus) {
      if (gpu.free_bytes == 0 || gpu.free_bytes > gpu.memory_bytes / 10) continue;
      return Finding{
          .id = "video-memory-spills",
          .severity = Severity::warning,
          .summary =
              "the GPU's memory is nearly full, so new work can spill into slow system memory",
          .evidence = {fmt::format("found: {} free of {} on {}", text::bytes(gpu.free_bytes),
                                   text::bytes(gpu.memory_bytes), gpu.name)},
          .fix =
              "close what holds it. To get an error instead of a slowdown, set \"CUDA - Sysmem "
              "Fallback Policy\" to \"Prefer No Sysmem Fallback\" in the NVIDIA Control Panel"};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Finding> windows_cause_of_failure(const RuleContext& context,
                                                const Framework& framework) {
  const Step* step = framework.run.failed_step();
  if (context.os() != Os::windows || step == nullptr) return std::nullopt;
  WindowsCause cause = cause_of(context, framework, step->detail);
  if (cause) cause->evidence.insert(cause->evidence.begin(), "failed: " + step->detail);
  return cause;
}

Findings judge_windows(const RuleContext& context, const Record& record) {
  if (context.os() != Os::windows) return {};
  std::vector<WindowsCause> causes;
  if (const auto& windows = context.machine.windows) {
    causes = {stale_terminal(*windows), video_memory_spills(context.machine)};
  }
  if (record.command == "check") causes.push_back(tensorflow_without_gpu(context, record));
  Findings findings;
  for (WindowsCause& cause : causes) {
    if (cause) findings.push_back(*std::move(cause));
  }
  for (const Framework& framework : record.frameworks)
    append(findings, framework_risks(context, framework));
  return findings;
}

}  // namespace gpuvet
