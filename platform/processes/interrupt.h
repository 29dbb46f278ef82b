#pragma once

namespace gpuvet {

// From now on the first Ctrl-C only asks gpuvet to stop, and a second one ends it.
void catch_interrupt();
bool is_interrupted();

}  // namespace gpuvet
