#pragma once

#include <cstdint>
#include <optional>

#include "platform/host.h"

namespace gpuvet {

// The tightest limits of this process's control groups and their parents, version 1 or 2.
struct ContainerLimits {
  std::optional<double> cores;
  std::optional<std::uint64_t> memory_bytes;
  std::optional<std::uint64_t> free_bytes;  // File cache counts as free.
  std::optional<std::uint64_t> threads;
};

ContainerLimits read_container_limits(const Host& host);

}  // namespace gpuvet
