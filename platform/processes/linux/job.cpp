#include "platform/processes/job.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <vector>

#include "core/base/path.h"
#include "platform/host.h"
#include "platform/linux/descriptor.h"
#include "platform/processes/linux/error_tap.h"
#include "platform/processes/linux/process_tree.h"
#include "platform/processes/linux/signal_witness.h"
#include "platform/processes/process.h"

namespace gpuvet {
namespace {

using Clock = std::chrono::steady_clock;

Clock::time_point after(double seconds) {
  return Clock::now() +
         std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

sigset_t block(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  ::sigprocmask(SIG_BLOCK, &set, nullptr);
  return set;
}

// Negative where none came in time.
int next_signal(const sigset_t& signals, Clock::time_point deadline) {
  const auto left = std::max(std::chrono::nanoseconds(deadline - Clock::now()).count(), 0L);
  const timespec limit{.tv_sec = left / 1'000'000'000, .tv_nsec = left % 1'000'000'000};
  return ::sigtimedwait(&signals, nullptr, &limit);
}

// As the kernel names gpuvet's own children.
text::Strings helper_names() {
  constexpr std::size_t longest_name = 15;
  return {SignalWitness::process_name, path::filename(own_executable()).substr(0, longest_name),
          read_process(::getpid()).value_or(ProcessState{}).name};
}

// It stays in gpuvet's process group, so the terminal and the shell's job control reach it.
class ChildJob final : public Job {
 public:
  ChildJob(pid_t child, std::string program, const sigset_t& signals, std::unique_ptr<ErrorTap> tap)
      : child_(child),
        program_(std::move(program)),
        signals_(signals),
        tree_(child, helper_names()),
        tap_(std::move(tap)) {}

  ProcessId id() const override { return child_; }
  std::string program() const override { return program_; }
  JobUsage usage() override { return tree_.usage(); }

  std::optional<JobEnding> wait(double seconds) override {
    for (const auto deadline = after(seconds);;) {
      if (const auto ended = ending()) return ended;
      if (Clock::now() >= deadline) return std::nullopt;
      const int signal = next_signal(signals_, deadline);
      was_stopped_ = was_stopped_ || signal == SIGINT || signal == SIGTERM || signal == SIGHUP;
      if (signal > 0 && signal != SIGCHLD) pass_on(signal);
    }
  }

  bool was_stopped() const override { return was_stopped_; }
  std::string end_of_error_output() override { return tap_->tail(); }

 private:
  // Leaves the child unreaped, so that its last figures can still be read.
  std::optional<JobEnding> ending() const {
    siginfo_t status{};
    ::waitid(P_PID, child_, &status, WEXITED | WNOHANG | WNOWAIT);
    if (status.si_pid == 0) return std::nullopt;
    if (status.si_code == CLD_EXITED) return JobEnding{.exit_status = status.si_status};
    return JobEnding{.signal = status.si_status};
  }

  void pass_on(int signal) const {
    if (!witness_.also_got(signal) || ::getpgid(child_) != ::getpgrp()) ::kill(child_, signal);
  }

  pid_t child_;
  std::string program_;
  sigset_t signals_;
  SignalWitness witness_;
  ProcessTree tree_;
  std::unique_ptr<ErrorTap> tap_;
  bool was_stopped_ = false;
};

class OtherJob final : public Job {
 public:
  OtherJob(ProcessId id, ProcessState first)
      : id_(id),
        first_(std::move(first)),
        signals_(block({SIGINT, SIGTERM, SIGHUP})),
        tree_(id, {}) {}

  ProcessId id() const override { return id_; }
  std::string program() const override { return first_.name; }
  JobUsage usage() override { return tree_.usage(); }

  std::optional<JobEnding> wait(double seconds) override {
    if (next_signal(signals_, after(seconds)) > 0) return JobEnding{};
    const auto now = read_process(id_);
    if (!now || now->ended || now->started != first_.started) return JobEnding{};
    return std::nullopt;
  }

 private:
  ProcessId id_;
  ProcessState first_;
  sigset_t signals_;
  ProcessTree tree_;
};

// What gpuvet inherited, and the job must too.
struct Inheritance {
  pid_t parent = ::getpid();
  sigset_t blocked{};
  void (*on_child_exit)(int) = SIG_DFL;
};

[[noreturn]] void become_job(char** argv, const Inheritance& inherited, int error_pipe) {
  // SIGKILL cannot be passed on in any other way.
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != inherited.parent) ::_exit(127);
  std::signal(SIGCHLD, inherited.on_child_exit);
  ::sigprocmask(SIG_SETMASK, &inherited.blocked, nullptr);
  ::execvp(argv[0], argv);
  const int error = errno;
  write_all(error_pipe, {reinterpret_cast<const char*>(&error), sizeof error});
  ::_exit(127);
}

StartedJob failure(const std::string& program, int error) {
  if (error != ENOENT) return {.error = errno_text(error)};
  if (!text::contains(program, "/")) return {.error = "it is not on PATH", .not_found = true};
  return {.error = real_host().is_file(program) ? "the interpreter that it names is missing"
                                                : "there is no such file",
          .not_found = true};
}

}  // namespace

StartedJob start_job(const text::Strings& command) {
  reserve_standard_descriptors();
  text::Strings words = command;
  std::vector<char*> argv(words.size() + 1, nullptr);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });

  Inheritance inherited{.on_child_exit = std::signal(SIGCHLD, SIG_DFL)};
  ::sigprocmask(SIG_BLOCK, nullptr, &inherited.blocked);
  const sigset_t signals = block(
      {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH});
  // A summary that nobody reads must not replace the job's exit status.
  block({SIGPIPE});
  // A process whose parent ends is still part of the job.
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  auto tap = std::make_unique<ErrorTap>();
  Pipe exec_error;
  if (!exec_error.open()) return {.error = errno_text()};
  const pid_t child = ::fork();
  if (child < 0) return {.error = errno_text()};
  if (child == 0) tap->connect_job();
  if (child == 0) become_job(argv.data(), inherited, exec_error.writer.get());
  tap->let_go();
  exec_error.writer.reset();
  if (int error = 0; ::read(exec_error.reader.get(), &error, sizeof error) > 0) {
    ::waitpid(child, nullptr, 0);
    return failure(command.front(), error);
  }
  return {.job = std::make_unique<ChildJob>(child, path::filename(command.front()), signals,
                                            std::move(tap))};
}

Result<std::unique_ptr<Job>> attach_to_job(ProcessId id) {
  reserve_standard_descriptors();
  // /proc also answers to the id of a thread, which some monitors show.
  const std::string status = real_host().read_or_empty(fmt::format("/proc/{}/status", id));
  id = text::to_integer(text::value_of(status, "Tgid", ':').value_or("")).value_or(id);
  const auto process = read_process(id);
  if (!process || id == ::getpid()) return Error{fmt::format("there is no process {}", id)};
  if (process->ended) return Error{fmt::format("process {} has already ended", id)};
  return {std::make_unique<OtherJob>(id, *process)};
}

void end_like(const JobEnding& ending) {
  if (!ending.signal) ::_exit(ending.exit_status.value_or(0));
  // A core file of gpuvet's would replace the job's.
  ::prctl(PR_SET_DUMPABLE, 0);
  std::signal(*ending.signal, SIG_DFL);
  const sigset_t only = block({*ending.signal});
  ::raise(*ending.signal);
  ::sigprocmask(SIG_UNBLOCK, &only, nullptr);
  // The first process of a container ignores its own signals.
  ::_exit(128 + *ending.signal);
}

}  // namespace gpuvet
