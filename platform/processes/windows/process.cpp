#include "platform/processes/process.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <thread>
#include <vector>

#include "core/base/result.h"
#include "platform/processes/interrupt.h"
#include "platform/windows/win32.h"

namespace gpuvet {
namespace {

using Clock = std::chrono::steady_clock;

constexpr DWORD pipe_bytes = 65536;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

struct Pipe {
  Handle reader;
  Handle writer;

  bool open() {
    std::array<HANDLE, 2> ends{};
    if (::CreatePipe(ends.data(), &ends[1], nullptr, pipe_bytes) == 0) return false;
    reader = Handle(ends[0]);
    writer = Handle(ends[1]);
    return true;
  }
};

struct Child {
  Pipe input;
  Pipe out;
  Pipe err;
  Handle job;  // Closing it, as the end of gpuvet does, kills every process in it.
  Handle process;
};

// The inverse of the C runtime's parser: backslashes are special only before a quote.
std::string quoted_argument(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t\n\v\"") == std::string::npos) return word;
  std::string quoted = "\"";
  std::size_t backslashes = 0;
  for (const char c : word) {
    if (c == '"') quoted.append(backslashes + 1, '\\');
    quoted += c;
    backslashes = c == '\\' ? backslashes + 1 : 0;
  }
  return quoted.append(backslashes, '\\') + '"';
}

std::wstring command_line(text::Strings arguments) {
  std::ranges::transform(arguments, arguments.begin(), quoted_argument);
  return to_wide(text::join(arguments, " "));
}

// Names ignore case, and Windows wants them sorted in upper case.
std::wstring environment_block(const VariableChanges& changes) {
  const auto key = [](std::wstring name) {
    for (wchar_t& c : name) c = c >= L'a' && c <= L'z' ? static_cast<wchar_t>(c - 32) : c;
    return name;
  };
  std::map<std::wstring, std::wstring> entries;
  wchar_t* inherited = ::GetEnvironmentStringsW();
  for (const wchar_t* at = inherited; at != nullptr && *at != L'\0';) {
    const std::wstring entry = at;
    entries[key(entry.substr(0, entry.find(L'=', 1)))] = entry;  // "=C:" is a name too.
    at += entry.size() + 1;
  }
  ::FreeEnvironmentStringsW(inherited);
  for (const auto& [name, value] : changes) {
    entries.erase(key(to_wide(name)));
    if (value) entries[key(to_wide(name))] = to_wide(name + "=" + *value);
  }
  std::wstring block;
  for (const auto& [name, entry] : entries) block.append(entry).push_back(L'\0');
  return block + L'\0';
}

Handle create_job() {
  Handle job(::CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
  if (job && ::SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits,
                                       sizeof limits) == 0) {
    return Handle();
  }
  return job;
}

// Gives a child these three handles as its standard streams, and no other handle of ours.
class StartupInfo {
 public:
  explicit StartupInfo(std::array<HANDLE, 3> streams) : streams_(streams) {
    for (HANDLE stream : streams_) {
      ::SetHandleInformation(stream, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    }
    SIZE_T size = 0;
    ::InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
    storage_.resize(size);
    info_.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(storage_.data());
    ::InitializeProcThreadAttributeList(info_.lpAttributeList, 1, 0, &size);
    ::UpdateProcThreadAttribute(info_.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                static_cast<void*>(streams_.data()), sizeof streams_, nullptr,
                                nullptr);
    info_.StartupInfo.cb = sizeof info_;
    info_.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
    info_.StartupInfo.hStdInput = streams_[0];
    info_.StartupInfo.hStdOutput = streams_[1];
    info_.StartupInfo.hStdError = streams_[2];
  }
  StartupInfo(const StartupInfo&) = delete;
  StartupInfo& operator=(const StartupInfo&) = delete;
  ~StartupInfo() { ::DeleteProcThreadAttributeList(info_.lpAttributeList); }

  STARTUPINFOW* get() { return &info_.StartupInfo; }

 private:
  std::array<HANDLE, 3> streams_;
  std::vector<char> storage_;
  STARTUPINFOEXW info_{};
};

Status start(const ProcessRequest& request, Child& child) {
  forbid_error_dialogs();
  child.job = create_job();
  if (!child.job || !child.input.open() || !child.out.open() || !child.err.open()) {
    return Error{error_text()};
  }
  StartupInfo startup({child.input.reader.get(), child.out.writer.get(), child.err.writer.get()});
  const std::wstring program = system_path(request.arguments.at(0));
  std::wstring line = command_line(request.arguments);
  std::wstring environment = environment_block(request.variables);
  // Suspended, so that it is in the job before it can start children. It gets a hidden console,
  // so that it cannot change the user's.
  constexpr DWORD flags = CREATE_SUSPENDED | CREATE_NO_WINDOW | CREATE_UNICODE_ENVIRONMENT |
                          EXTENDED_STARTUPINFO_PRESENT;
  PROCESS_INFORMATION created{};
  if (::CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE, flags,
                       environment.data(), nullptr, startup.get(), &created) == 0) {
    return Error{error_text()};
  }
  child.process = Handle(created.hProcess);
  const Handle thread(created.hThread);
  if (::AssignProcessToJobObject(child.job.get(), child.process.get()) == 0) {
    const Error error{error_text()};
    ::TerminateProcess(child.process.get(), 1);
    return error;
  }
  ::ResumeThread(thread.get());
  for (Handle* end : {&child.input.reader, &child.out.writer, &child.err.writer}) end->reset();
  return Done{};
}

// On a thread of its own, because the child need not read. The write fails when the child ends.
void send_input(Handle pipe, const std::string& input) {
  if (input.empty()) return;
  std::thread([pipe = std::move(pipe), input] { write_all(pipe.get(), input); }).detach();
}

std::string read_available(const Handle& pipe) {
  DWORD count = 0;
  if (::PeekNamedPipe(pipe.get(), nullptr, 0, nullptr, &count, nullptr) == 0 || count == 0) {
    return "";
  }
  std::string chunk(count, '\0');
  if (::ReadFile(pipe.get(), chunk.data(), count, &count, nullptr) == 0) return "";
  chunk.resize(count);
  return chunk;
}

struct Relayed {
  bool anything = false;
  bool progress = false;
};

Relayed relay_output(const ProcessRequest& request, const Child& child) {
  const std::string out = read_available(child.out.reader);
  const std::string err = read_available(child.err.reader);
  if (!err.empty() && request.on_stderr) request.on_stderr(err);
  return {.anything = !out.empty() || !err.empty(),
          .progress = !out.empty() && request.on_stdout && request.on_stdout(out)};
}

// Windows reports a crash as an exit status that is an exception code.
std::optional<std::string> crash_name(DWORD status) {
  const std::map<DWORD, std::string_view> names{
      {0x40000015, "abort"},
      {0x80000003, "a breakpoint"},
      {0xC0000005, "an access violation"},
      {0xC0000006, "an in-page error"},
      {0xC000001D, "an illegal instruction"},
      {0xC000007B, "a DLL of the wrong format"},
      {0xC0000094, "a division by zero"},
      {0xC00000FD, "a stack overflow"},
      {0xC000012D, "a full paging file"},
      {0xC0000135, "a missing DLL"},
      {0xC0000138, "a missing ordinal in a DLL"},
      {0xC0000139, "a missing function in a DLL"},
      {0xC000013A, "Ctrl+C"},
      {0xC0000142, "a DLL that failed to initialise"},
      {0xC0000374, "heap corruption"},
      {0xC0000409, "abort or another fatal error"},
      {0xC06D007E, "a missing delay-loaded DLL"},
      {0xC06D007F, "a missing function in a delay-loaded DLL"},
      {0xE06D7363, "an uncaught C++ exception"}};
  const auto found = names.find(status);
  if (found == names.end() && status >> 28 != 0xC) return std::nullopt;
  return fmt::format("{} (0x{:08X})", found != names.end() ? found->second : "an exception",
                     status);
}

}  // namespace

ProcessResult run_process(const ProcessRequest& request) {
  const auto started = Clock::now();
  Child child;
  if (const Status status = start(request, child); !status) {
    return {.ending = Ending::not_started, .detail = status.error().message};
  }
  send_input(std::move(child.input.writer), request.input);

  bool timed_out = false;
  for (auto last_progress = started; !timed_out;) {
    const Relayed relayed = relay_output(request, child);
    if (relayed.progress) last_progress = Clock::now();
    // An anonymous pipe cannot be waited for.
    const DWORD pause = relayed.anything ? 0 : 10;
    if (::WaitForSingleObject(child.process.get(), pause) != WAIT_TIMEOUT) break;
    timed_out = seconds_since(last_progress) > request.timeout_seconds || is_interrupted();
  }
  DWORD status = 0;
  ::GetExitCodeProcess(child.process.get(), &status);
  ::TerminateJobObject(child.job.get(), 1);
  // A process stuck inside a driver may never die, and the report must still be written.
  ::WaitForSingleObject(child.process.get(), 2000);
  for (int chunk = 0; chunk < 64; ++chunk) {
    if (!relay_output(request, child).anything) break;
  }

  const double seconds = seconds_since(started);
  if (timed_out) return {.ending = Ending::timed_out, .seconds = seconds};
  if (const auto crash = crash_name(status)) {
    return {.ending = Ending::crashed, .detail = *crash, .seconds = seconds};
  }
  return {.ending = Ending::exited, .exit_code = static_cast<int>(status), .seconds = seconds};
}

std::string own_executable() {
  return without_long_prefix(to_utf8(filled_string(
      [](wchar_t* buffer, DWORD size) { return ::GetModuleFileNameW(nullptr, buffer, size); })));
}

}  // namespace gpuvet
