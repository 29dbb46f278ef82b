#pragma once

namespace gpuvet {

// From now on the first Ctrl-C only asks gpuvet to stop, and a second one ends it.
void catch_interrupt();
bool is_interrupted();

// While one lives, Ctrl-C or a request to end only stops the workers. It ends gpuvet as it goes,
// once what was made after it has been cleaned up.
class DeferredInterrupt {
 public:
  DeferredInterrupt();
  DeferredInterrupt(const DeferredInterrupt&) = delete;
  DeferredInterrupt& operator=(const DeferredInterrupt&) = delete;
  ~DeferredInterrupt();
};

}  // namespace gpuvet
