#include "platform/processes/interrupt.h"

#include <atomic>
#include <csignal>

namespace gpuvet {
namespace {

#ifdef SIGHUP
constexpr int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};
#else
constexpr int ending_signals[] = {SIGINT, SIGTERM};
#endif

std::atomic<int> signal_seen = 0;

void on_interrupt(int number) {
  signal_seen = number;
  std::signal(number, SIG_DFL);
}

// A shell's background job ignores Ctrl-C, and should go on doing so.
void handle_unless_ignored(int number, void (*handler)(int)) {
  if (std::signal(number, handler) == SIG_IGN) std::signal(number, SIG_IGN);
}

}  // namespace

void catch_interrupt() { handle_unless_ignored(SIGINT, on_interrupt); }

bool is_interrupted() { return signal_seen != 0; }

DeferredInterrupt::DeferredInterrupt() {
  for (const int number : ending_signals) handle_unless_ignored(number, on_interrupt);
}

DeferredInterrupt::~DeferredInterrupt() {
  for (const int number : ending_signals) handle_unless_ignored(number, SIG_DFL);
  if (is_interrupted()) std::raise(signal_seen);
}

}  // namespace gpuvet
