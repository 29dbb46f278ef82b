#include "platform/processes/job.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "core/base/path.h"
#include "platform/console.h"
#include "platform/host.h"
#include "platform/processes/windows/error_tap.h"
#include "platform/processes/windows/process_tree.h"
#include "platform/windows/win32.h"

namespace gpuvet {
namespace {

HANDLE interrupted() {
  static HANDLE event = ::CreateEventW(nullptr, TRUE, FALSE, nullptr);
  return event;
}

// The console sends Ctrl-C to the job by itself, so gpuvet only has to outlive it.
BOOL WINAPI on_console_event(DWORD event) {
  ::SetEvent(interrupted());
  // Windows ends the process once this returns from any other event, and the job with it.
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) ::Sleep(INFINITE);
  return TRUE;
}

DWORD milliseconds(double seconds) { return static_cast<DWORD>(std::max(seconds, 0.0) * 1000); }

// Terminating gpuvet terminates the job, while what outlives a job that ends is left alone.
void tie_to_gpuvet(const Handle& group, bool tied) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_BREAKAWAY_OK | (tied ? JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE : 0);
  ::SetInformationJobObject(group.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits);
}

class ChildJob final : public Job {
 public:
  ChildJob(Handle process, Handle group, std::string program, ErrorTap tap)
      : process_(std::move(process)),
        group_(std::move(group)),
        program_(std::move(program)),
        tap_(std::move(tap)) {}

  ProcessId id() const override { return ::GetProcessId(process_.get()); }
  std::string program() const override { return program_; }

  JobUsage usage() override {
    JobUsage usage = tree_.usage(members());
    // This also counts processes that came and went between two looks.
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION account{};
    ::QueryInformationJobObject(group_.get(), JobObjectBasicAccountingInformation, &account,
                                sizeof account, nullptr);
    const auto ticks = account.TotalUserTime.QuadPart + account.TotalKernelTime.QuadPart;
    usage.cpu_seconds = std::max(usage.cpu_seconds, 1e-7 * static_cast<double>(ticks));
    return usage;
  }

  std::optional<JobEnding> wait(double seconds) override {
    if (::WaitForSingleObject(process_.get(), milliseconds(seconds)) == WAIT_TIMEOUT) {
      return std::nullopt;
    }
    tie_to_gpuvet(group_, false);
    DWORD status = 0;
    ::GetExitCodeProcess(process_.get(), &status);
    return JobEnding{.exit_status = static_cast<int>(status)};
  }

  bool was_stopped() const override {
    return ::WaitForSingleObject(interrupted(), 0) == WAIT_OBJECT_0;
  }
  std::string end_of_error_output() override { return tap_.tail(); }

 private:
  std::set<ProcessId> members() const {
    std::vector<ULONG_PTR> storage(4096);
    auto* list = reinterpret_cast<JOBOBJECT_BASIC_PROCESS_ID_LIST*>(storage.data());
    ::QueryInformationJobObject(group_.get(), JobObjectBasicProcessIdList, list,
                                static_cast<DWORD>(storage.size() * sizeof(ULONG_PTR)), nullptr);
    const ULONG_PTR* ids = list->ProcessIdList;
    std::set<ProcessId> all(ids, ids + list->NumberOfProcessIdsInList);
    all.insert(id());
    return all;
  }

  Handle process_;
  Handle group_;
  std::string program_;
  ErrorTap tap_;
  ProcessTree tree_;
};

class OtherJob final : public Job {
 public:
  OtherJob(ProcessId id, std::string program) : id_(id), program_(std::move(program)) {
    tree_.usage({id});
  }

  ProcessId id() const override { return id_; }
  std::string program() const override { return program_; }

  JobUsage usage() override {
    JobUsage usage = tree_.usage({});
    ended_ = !usage.processes.contains(id_);
    return usage;
  }

  std::optional<JobEnding> wait(double seconds) override {
    if (ended_ || ::WaitForSingleObject(interrupted(), milliseconds(seconds)) != WAIT_TIMEOUT) {
      return JobEnding{};
    }
    return std::nullopt;
  }

 private:
  ProcessId id_;
  std::string program_;
  ProcessTree tree_;
  bool ended_ = false;
};

// As cmd searches. CreateProcess would prefer gpuvet's own folder to the active environment.
std::optional<std::string> find_program(const std::string& name) {
  const Host& host = real_host();
  text::Strings places{host.absolute(name)};
  if (name.find_first_of("\\/:") == std::string::npos) {
    if (host.variable("NoDefaultCurrentDirectoryInExePath")) places.clear();
    for (const auto& folder : host.folders_in("PATH")) places.push_back(path::join(folder, name));
  }
  for (const std::string& place : places) {
    for (const char* extension : {".com", ".exe", ".bat", ".cmd", ""}) {
      if (*extension == '\0' && !text::contains(path::filename(place), ".")) continue;
      // The Store's python.exe is a link that only CreateProcess can follow.
      const DWORD kind = ::GetFileAttributesW(system_path(place + extension).c_str());
      if (kind != INVALID_FILE_ATTRIBUTES && (kind & FILE_ATTRIBUTE_DIRECTORY) == 0) {
        return place + extension;
      }
    }
  }
  return std::nullopt;
}

// The last `count` words of gpuvet's command line as they were typed, since each program has its
// own rules for quotes.
std::wstring last_words(std::size_t count) {
  const std::wstring line = ::GetCommandLineW();
  std::vector<std::size_t> starts;
  bool quoted = false;
  bool in_word = false;
  std::size_t backslashes = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const bool parts_words = !quoted && (line[at] == L' ' || line[at] == L'\t');
    if (!parts_words && !in_word) starts.push_back(at);
    in_word = !parts_words;
    if (line[at] == L'"' && backslashes % 2 == 0) quoted = !quoted;
    backslashes = line[at] == L'\\' ? backslashes + 1 : 0;
  }
  return count == 0 || count > starts.size() ? L""
                                             : L" " + line.substr(starts[starts.size() - count]);
}

}  // namespace

StartedJob start_job(const text::Strings& command) {
  const auto program = find_program(command.front());
  if (!program) {
    const bool bare = command.front().find_first_of("\\/:") == std::string::npos;
    return {.error = bare ? "it is not on PATH" : "there is no such file", .not_found = true};
  }
  std::wstring line = L'"' + to_wide(*program) + L'"' + last_words(command.size() - 1);
  STARTUPINFOW startup{.cb = sizeof startup, .dwFlags = STARTF_USESTDHANDLES};
  startup.hStdInput = ::GetStdHandle(STD_INPUT_HANDLE);
  startup.hStdOutput = ::GetStdHandle(STD_OUTPUT_HANDLE);
  startup.hStdError = ::GetStdHandle(STD_ERROR_HANDLE);
  ErrorTap tap(startup);
  ::SetConsoleCtrlHandler(on_console_event, TRUE);
  PROCESS_INFORMATION created{};
  if (::CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE,
                       CREATE_SUSPENDED | CREATE_DEFAULT_ERROR_MODE, nullptr, nullptr, &startup,
                       &created) == 0) {
    return {.error = error_text()};
  }
  tap.let_go();
  Handle process(created.hProcess);
  const Handle thread(created.hThread);
  // Without the job object, children are still found through their parents.
  Handle group(::CreateJobObjectW(nullptr, nullptr));
  tie_to_gpuvet(group, true);
  ::AssignProcessToJobObject(group.get(), process.get());
  ::ResumeThread(thread.get());
  return {.job = std::make_unique<ChildJob>(std::move(process), std::move(group),
                                            path::filename(*program), std::move(tap))};
}

Result<std::unique_ptr<Job>> attach_to_job(ProcessId id) {
  const auto processes = list_processes();
  const auto found = processes.find(id);
  if (found == processes.end() || id == ::GetCurrentProcessId()) {
    return Error{fmt::format("there is no process {}", id)};
  }
  ::SetConsoleCtrlHandler(on_console_event, TRUE);
  return {std::make_unique<OtherJob>(id, found->second.name)};
}

void end_like(const JobEnding& ending) { exit_now(ending.exit_status.value_or(0)); }

}  // namespace gpuvet
