#include "catalog/error_texts.h"
#include "core/base/json.h"
#include "harness/watch/failed_job.h"
#include "harness/workers/worker_output.h"
#include "platform/linux/proc_files.h"
#include "probes/machine/machine.h"
#include "probes/packages/real_failure.h"
#include "tests/fuzz/machines.h"
#include "tests/support/diagnosed.h"
#include "tests/support/fake_windows.h"

namespace gpuvet::fuzz {
namespace {

const std::string stat_after_name = ") S 1 7 7 0 -1 0 0 0 0 0 30 20 0 0 20 0 4 0 900 0 0\n";

bool read_process_name(std::string_view name) {
  const auto process = process_in_stat("7 (" + std::string(name) + stat_after_name);
  require(process && process->name == name && process->parent == 1 && process->started == 900,
          "no name changes a process's other fields");
  return true;
}

bool read_proc_file(std::string_view input) {
  const bool has_process = process_in_stat(input).has_value();
  const bool has_libraries = !libraries_in_maps(input).empty();
  const double seconds = wait_seconds_in_schedstat(input) + busy_seconds_in_stat(input, {0, 1});
  return has_process || has_libraries || seconds > 0;
}

bool read_worker_output(std::string_view input) {
  const auto heard = [input](std::size_t chunk) {
    text::Strings all;
    WorkerOutput output{[&](std::string_view message) { all.emplace_back(message); }};
    for (std::size_t at = 0; at < input.size(); at += chunk) output.feed(input.substr(at, chunk));
    return std::tuple(all, output.noise, output.finished);
  };
  const auto whole = heard(input.size());
  require(heard(3) == whole, "it does not matter how output is cut into chunks");
  return std::ranges::any_of(std::get<0>(whole), [](const std::string& message) {
    return json::decode<FrameworkRun>(message).operator bool();
  });
}

// The input is what the interpreter says at the step that fails.
Case failed_step(const FakeHost& host, std::vector<StepKind> passed, std::string seed) {
  return {"an error after " + text::counted(passed.size(), "step"), std::move(seed),
          [sound = checked(host), passed = std::move(passed)](std::string_view input) {
            Record record = sound;
            FrameworkRun& run = record.frameworks.at(0).run;
            for (const StepKind kind : passed) run.steps.push_back({kind, Outcome::passed});
            run.steps.push_back({passed.empty() ? StepKind::import : StepKind::matmul,
                                 Outcome::failed, std::string(input)});
            run.worker = {.outcome = Outcome::passed, .errors = std::string(input)};
            run.traceback = input;
            record.question.ran = true;
            write_up(record);
            require(record.verdict.status != VerdictStatus::gpu_works, "a failure is no success");
            return text::contains(json::encode(record.findings), input);
          }};
}

// The input is what a job printed before it failed.
Case failed_job(std::string seed) {
  return {"a job's error", std::move(seed),
          [host = linux_machine(), sound = checked(linux_machine())](std::string_view input) {
            Record record;
            record.question.inquiry = Inquiry::watch;
            record.machine = sound.machine;
            record.watch = Watch{.exit_status = 1, .error_output = std::string(input)};
            survey_failed_job(host, {"python3"}, record);
            write_up(record);
            require(record.verdict.status == VerdictStatus::broken, "a failed job is an error");
            (void)codes_behind(input);
            return !record.frameworks.empty() && record.frameworks[0].run.failed_step() != nullptr;
          }};
}

Case registry_value(const std::string& key, const std::string& name, std::string seed) {
  const auto facts = [](const FakeWindows& host) {
    return json::encode(probe_machine(host, {.usable_cores = 4}));
  };
  FakeWindows host;
  host.add(R"(C:\Program Files\Python\python.exe)", Pe().program());
  return {key + " " + name, std::move(seed),
          [=, without = facts(host)](std::string_view input) mutable {
            host.registry[key][name] = input;
            host.devices = {{.ids = {std::string(input)}}};
            return facts(host) != without;
          }};
}

}  // namespace

std::vector<Case> running_cases() {
  const std::string session = R"(HKLM\SYSTEM\CurrentControlSet\Control\Session Manager\)";
  return {
      {"process name", "a) Z (b", read_process_name},
      {"process", "7 (python" + stat_after_name, read_proc_file},
      {"maps", "7f00-7f10 r-xp 0 08:01 12 /lib/libcuda.so.1 (deleted)\n", read_proc_file},
      {"cores", "cpu 3 3 3 0\ncpu0 1 2 3 0\nintr 5\n", read_proc_file},
      {"worker", "noise\r\n@gpuvet {\"steps\": [{\"name\": \"import\"}]}\n@gpuvet done\n",
       read_worker_output},
      failed_step(linux_machine(), {},
                  "ImportError: libcudnn.so.9: cannot open shared object file"),
      failed_step(linux_machine(), {},
                  "ImportError: /env/a.so: undefined symbol: _ZN3c104cuda1fEv"),
      failed_step(windows_machine(), {}, "OSError: [WinError 126] Error loading fbgemm.dll"),
      failed_step(linux_machine(), {StepKind::import},
                  "RuntimeError: no kernel image is available"),
      failed_job("  File \"" + linux_site +
                 "torch/__init__.py\", line 1, in <module>\n[rank0]: ImportError: cannot import "
                 "name 'a' from 'torch.b' (/env/x.so)\n"),
      {"the loader's log",
       " 7:\tfile=liba.so [0];  dynamically loaded by /x.so [0]\n 7:\tfile=libb.so [0];  "
       "generating link map\n",
       [](std::string_view log) { return !failed_loads_in(log).empty(); }},
      registry_value(session + "Environment", "Path", R"(%ProgramFiles%\Python;"C:\a";%b)"),
      registry_value(session + "Memory Management", "PagingFiles", R"(C:\pagefile.sys 16 4096)"),
      registry_value(R"(HKCU\Environment)", "CUDA_PATH", R"(%ProgramFiles%\CUDA\v12.4)"),
      registry_value(R"(HKLM\SOFTWARE\Microsoft\Windows NT\CurrentVersion)", "CurrentBuildNumber",
                     "22631"),
      registry_value(R"(HKCU\Software\Python\PythonCore\3.11\InstallPath)", "",
                     R"(C:\Program Files\Python\)"),
      registry_value("a device's", "hardware ids", R"(PCI\VEN_10DE&DEV_2503&CC_030000)")};
}

}  // namespace gpuvet::fuzz
