#pragma once

#include <csignal>

#include "platform/linux/descriptor.h"

namespace gpuvet {

// Tells a signal that was sent to gpuvet alone from one that was sent to its whole process group,
// as Ctrl-C is. The job has had the second kind already, and a second Ctrl-C would cut its clean-up
// short. Only another member of the group can tell, so this is a process that does nothing else.
class SignalWitness {
 public:
  static constexpr const char* process_name = "signal-witness";

  // The signals in question must be blocked.
  SignalWitness();

  bool also_got(int signal) const;

 private:
  Descriptor socket_;
};

}  // namespace gpuvet
