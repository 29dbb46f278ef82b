#pragma once

#include <vector>

namespace gpuvet {

// The numbers of the cores that this process may run on. Empty where they cannot be named.
std::vector<int> allowed_cores();
int current_core();
// Keeps the calling thread on that core.
bool pin_to_core(int core);

}  // namespace gpuvet
