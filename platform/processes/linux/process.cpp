#include "platform/processes/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <array>
#include <chrono>
#include <csignal>
#include <thread>
#include <vector>

#include "platform/host.h"
#include "platform/linux/descriptor.h"
#include "platform/processes/interrupt.h"

namespace gpuvet {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

struct Channels {
  Descriptor input{::memfd_create("input", MFD_CLOEXEC)};
  Pipe out;
  Pipe err;
  Pipe exec_error;  // Closed by a successful exec; otherwise it carries errno.
};

text::Strings child_environment(const VariableChanges& changes) {
  text::Strings entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view inherited = *entry;
    if (!changes.contains(std::string(inherited.substr(0, inherited.find('='))))) {
      entries.emplace_back(inherited);
    }
  }
  for (const auto& [name, value] : changes) {
    if (value) entries.push_back(name + "=" + *value);
  }
  return entries;
}

std::vector<char*> c_strings(text::Strings& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (auto& string : strings) pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Only async-signal-safe calls are allowed between fork and exec.
[[noreturn]] void become_child(const Channels& channels, pid_t parent, char** argv, char** envp) {
  ::setsid();
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(127);
  const rlimit no_core_file{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core_file);
  ::dup2(channels.input.get(), STDIN_FILENO);
  ::dup2(channels.out.writer.get(), STDOUT_FILENO);
  ::dup2(channels.err.writer.get(), STDERR_FILENO);
  ::execve(argv[0], argv, envp);
  const int error = errno;
  write_all(channels.exec_error.writer.get(),
            {reinterpret_cast<const char*>(&error), sizeof error});
  ::_exit(127);
}

Result<pid_t> start(const ProcessRequest& request, Channels& channels) {
  if (!channels.input || !channels.out.open() || !channels.err.open() ||
      !channels.exec_error.open() || !write_all(channels.input.get(), request.input)) {
    return Error{errno_text()};
  }
  ::lseek(channels.input.get(), 0, SEEK_SET);
  // An inherited SIG_IGN would discard the child's exit status.
  std::signal(SIGCHLD, SIG_DFL);
  auto arguments = request.arguments;
  auto environment = child_environment(request.variables);
  auto argv = c_strings(arguments);
  auto envp = c_strings(environment);
  const pid_t parent = ::getpid();
  const pid_t child = ::fork();
  if (child < 0) return Error{errno_text()};
  if (child == 0) become_child(channels, parent, argv.data(), envp.data());

  for (Pipe* pipe : {&channels.out, &channels.err, &channels.exec_error}) pipe->writer.reset();
  int error = 0;
  if (::read(channels.exec_error.reader.get(), &error, sizeof error) <= 0) return child;
  ::waitpid(child, nullptr, 0);
  return Error{errno_text(error)};
}

struct Relayed {
  bool anything = false;
  bool progress = false;
};

Relayed relay_output(const ProcessRequest& request, Channels& channels, int wait_milliseconds) {
  const std::array readers{&channels.out.reader, &channels.err.reader};
  std::array<pollfd, 2> watched{{{readers[0]->get(), POLLIN, 0}, {readers[1]->get(), POLLIN, 0}}};
  // Once both pipes are closed the child is about to end, so look again soon.
  const bool open = *readers[0] || *readers[1];
  ::poll(watched.data(), watched.size(), open ? wait_milliseconds : 1);
  Relayed relayed;
  for (std::size_t stream = 0; stream < watched.size(); ++stream) {
    if (watched[stream].revents == 0) continue;
    std::array<char, 65536> buffer{};
    const ssize_t count = ::read(watched[stream].fd, buffer.data(), buffer.size());
    if (count == 0) readers[stream]->reset();
    if (count <= 0) continue;
    relayed.anything = true;
    const std::string_view chunk(buffer.data(), count);
    if (stream == 0 && request.on_stdout) relayed.progress = request.on_stdout(chunk);
    if (stream == 1 && request.on_stderr) request.on_stderr(chunk);
  }
  return relayed;
}

// Leaves the child unreaped, so that its process group id cannot be reused yet.
bool has_ended(pid_t child, siginfo_t& status) {
  status = {};
  return ::waitid(P_PID, child, &status, WEXITED | WNOHANG | WNOWAIT) != 0 || status.si_pid != 0;
}

void kill_and_reap(pid_t child) {
  ::kill(-child, SIGKILL);
  // A process stuck inside a driver may never die, and the report must still be written.
  const auto killed = Clock::now();
  while (::waitpid(child, nullptr, WNOHANG) == 0 && seconds_since(killed) < 2) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

std::string signal_name(int number) {
  const std::map<int, std::string> names{
      {SIGABRT, "SIGABRT"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},  {SIGILL, "SIGILL"},
      {SIGKILL, "SIGKILL"}, {SIGSEGV, "SIGSEGV"}, {SIGTERM, "SIGTERM"}};
  const auto found = names.find(number);
  return found != names.end() ? found->second : "signal " + std::to_string(number);
}

}  // namespace

ProcessResult run_process(const ProcessRequest& request) {
  const auto started = Clock::now();
  reserve_standard_descriptors();
  Channels channels;
  const auto child = start(request, channels);
  if (!child) return {.ending = Ending::not_started, .detail = child.error().message};

  siginfo_t status{};
  bool timed_out = false;
  for (auto last_progress = started; !timed_out && !has_ended(*child, status);) {
    if (relay_output(request, channels, 50).progress) last_progress = Clock::now();
    timed_out = seconds_since(last_progress) > request.timeout_seconds || is_interrupted();
  }
  kill_and_reap(*child);
  // Bounded, because a process that left the group may hold the pipe and keep writing.
  for (int chunk = 0; chunk < 64; ++chunk) {
    if (!relay_output(request, channels, 0).anything) break;
  }

  const double seconds = seconds_since(started);
  if (timed_out) return {.ending = Ending::timed_out, .seconds = seconds};
  if (status.si_code == CLD_EXITED) {
    return {.ending = Ending::exited, .exit_code = status.si_status, .seconds = seconds};
  }
  return {.ending = Ending::crashed, .detail = signal_name(status.si_status), .seconds = seconds};
}

std::string own_executable() { return real_host().real_path("/proc/self/exe"); }

}  // namespace gpuvet
