#include "platform/processes/interrupt.h"

#include <atomic>
#include <csignal>

namespace gpuvet {
namespace {

std::atomic<bool> interrupt_seen = false;

void on_interrupt(int number) {
  interrupt_seen = true;
  std::signal(number, SIG_DFL);
}

}  // namespace

void catch_interrupt() {
  // A shell's background job ignores Ctrl-C, and should go on doing so.
  if (std::signal(SIGINT, on_interrupt) == SIG_IGN) std::signal(SIGINT, SIG_IGN);
}

bool is_interrupted() { return interrupt_seen; }

}  // namespace gpuvet
