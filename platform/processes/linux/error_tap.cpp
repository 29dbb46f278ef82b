#include "platform/processes/linux/error_tap.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "embedded/sitecustomize.h"
#include "platform/files/save_file.h"
#include "platform/host.h"
#include "platform/processes/job.h"
#include "platform/processes/linux/signal_witness.h"

namespace gpuvet {
namespace {

constexpr std::size_t kept_bytes = Job::error_output_bytes;

bool is_ready(int descriptor, short events, int milliseconds) {
  pollfd watched{descriptor, events, 0};
  return ::poll(&watched, 1, milliseconds) > 0;
}

// False once nothing writes to `source`, or nothing reads stderr.
bool relay_piece(int source, std::string& tail) {
  std::array<char, 65536> buffer{};
  const ssize_t count = ::read(source, buffer.data(), buffer.size());
  if (count <= 0) return count < 0 && errno == EINTR;
  std::string_view piece(buffer.data(), count);
  tail.append(piece).erase(0, tail.size() - std::min(tail.size(), kept_bytes));
  while (!piece.empty()) {
    const ssize_t written = ::write(STDERR_FILENO, piece.data(), piece.size());
    if (written < 0 && errno != EINTR && (errno != EAGAIN || !is_ready(STDERR_FILENO, POLLOUT, -1)))
      return false;
    piece.remove_prefix(std::max<ssize_t>(written, 0));
  }
  return true;
}

// When gpuvet shuts its end of the socket, it gets the tail.
[[noreturn]] void relay(int source, int socket) {
  // So that it is no part of the job, and a signal sent to gpuvet by its name does not reach it.
  ::prctl(PR_SET_NAME, SignalWitness::process_name);
  std::memset(program_invocation_name, ' ', std::strlen(program_invocation_name));
  ::close(STDIN_FILENO);
  ::close(STDOUT_FILENO);
  std::string tail;
  std::array<pollfd, 2> watched{{{source, POLLIN, 0}, {socket, POLLIN, 0}}};
  // A child that outlives the job may never stop writing.
  int pieces_before_answer = 64;
  while (watched[0].fd >= 0 || watched[1].fd >= 0) {
    ::poll(watched.data(), watched.size(), -1);
    if (watched[0].revents != 0 && !relay_piece(source, tail))
      ::close(std::exchange(watched[0].fd, -1));
    if (watched[1].revents == 0 ||
        (is_ready(watched[0].fd, POLLIN, 0) && --pieces_before_answer > 0))
      continue;
    ::send(socket, tail.data(), tail.size(), MSG_NOSIGNAL);
    ::close(std::exchange(watched[1].fd, -1));
  }
  ::_exit(0);
}

}  // namespace

ErrorTap::ErrorTap() {
  struct stat errors{};
  struct stat output{};
  if (::fstat(STDERR_FILENO, &errors) != 0 ||
      (::fcntl(STDERR_FILENO, F_GETFL) & O_ACCMODE) == O_RDONLY)
    return;
  if (S_ISREG(errors.st_mode)) {
    file_start_ = errors.st_size;
    return;
  }
  if (::isatty(STDERR_FILENO) != 0) {
    const std::string& folder = hook_folder_.emplace().path();
    if (folder.empty() || text::contains(folder, ":") ||
        !save_file(folder + "/sitecustomize.py", embedded::sitecustomize))
      hook_folder_.reset();
    return;
  }
  Pipe pipe;
  if (!pipe.open()) return;
  // Under 2>&1 the two keep their order only in one pipe.
  takes_stdout_ = ::fstat(STDOUT_FILENO, &output) == 0 && !S_ISCHR(errors.st_mode) &&
                  output.st_dev == errors.st_dev && output.st_ino == errors.st_ino;
  job_side_.reset(::fcntl(pipe.writer.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  pipe.writer.reset();
  start_relay(pipe.reader);
}

void ErrorTap::start_relay(const Descriptor& source) {
  std::array<int, 2> ends{};
  if (!job_side_ || ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return job_side_.reset();
  relay_.reset(ends[0]);
  const Descriptor theirs(ends[1]);
  const pid_t process = ::fork();
  if (process > 0) return;
  job_side_.reset();
  relay_.reset();
  if (process == 0) relay(source.get(), theirs.get());
}

void ErrorTap::connect_job() const {
  if (hook_folder_) {
    const std::string others = real_host().variable("PYTHONPATH").value_or("");
    ::setenv("PYTHONPATH", (hook_folder_->path() + (others.empty() ? "" : ":") + others).c_str(),
             1);
  }
  if (!job_side_) return;
  ::dup2(job_side_.get(), STDERR_FILENO);
  if (takes_stdout_) ::dup2(job_side_.get(), STDOUT_FILENO);
}

std::string ErrorTap::tail() {
  if (hook_folder_) {
    const std::string error = real_host().read_or_empty(hook_folder_->path() + "/error");
    hook_folder_.reset();
    return error.substr(error.size() - std::min(error.size(), kept_bytes));
  }
  if (relay_) {
    ::shutdown(relay_.get(), SHUT_WR);
    return read_all(relay_.get(), kept_bytes).value_or("");
  }
  if (file_start_ < 0) return "";
  const Descriptor file(::open("/proc/self/fd/2", O_RDONLY | O_CLOEXEC));
  const off_t size = ::lseek(file.get(), 0, SEEK_END);
  ::lseek(file.get(), std::max(file_start_, size - static_cast<off_t>(kept_bytes)), SEEK_SET);
  return read_all(file.get(), kept_bytes).value_or("");
}

}  // namespace gpuvet
