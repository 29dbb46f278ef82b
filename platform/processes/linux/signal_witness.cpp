#include "platform/processes/linux/signal_witness.h"

#include <sys/prctl.h>
#include <sys/socket.h>

#include <array>
#include <cstring>

namespace gpuvet {
namespace {

// A batch system signals the processes of a job one after another.
constexpr timespec patience{.tv_sec = 0, .tv_nsec = 20'000'000};

// Ends when gpuvet does.
[[noreturn]] void answer_questions(int socket) {
  // So that a signal sent to gpuvet by its name does not look like one to the group.
  ::prctl(PR_SET_NAME, SignalWitness::process_name);
  std::memset(program_invocation_name, ' ', std::strlen(program_invocation_name));
  for (int stream = 0; stream <= STDERR_FILENO; ++stream) {
    if (stream != socket) ::close(stream);
  }
  for (char signal = 0; ::read(socket, &signal, 1) == 1;) {
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, signal);
    const bool got = ::sigtimedwait(&wanted, nullptr, &patience) == signal;
    ::send(socket, &got, 1, MSG_NOSIGNAL);
  }
  ::_exit(0);
}

}  // namespace

SignalWitness::SignalWitness() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  socket_.reset(ends[0]);
  const Descriptor theirs(ends[1]);
  const timeval limit{.tv_sec = 1, .tv_usec = 0};
  ::setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
  if (::fork() != 0) return;
  socket_.reset();
  answer_questions(theirs.get());
}

bool SignalWitness::also_got(int signal) const {
  const char question = static_cast<char>(signal);
  char answer = 0;
  return ::send(socket_.get(), &question, 1, MSG_NOSIGNAL) == 1 &&
         ::recv(socket_.get(), &answer, 1, 0) == 1 && answer != 0;
}

}  // namespace gpuvet
