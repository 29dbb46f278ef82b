#pragma once

#include <functional>
#include <memory>

#include "kernels/backends/cpu/builtin/thread_team.h"
#include "kernels/engine.h"
#include "kernels/workloads/memory/pattern.h"

namespace gpuvet {

// One end of a copy. Its functions keep the memory alive.
struct CopyEnd {
  Region region;
  std::function<Status(std::uint64_t seed)> write;
  std::function<Verification(std::uint64_t seed)> check;
};

// `run` copies so many times, and returns the seconds.
std::unique_ptr<Operation> copy_operation(CopyEnd from, CopyEnd to,
                                          std::function<Result<double>(int repeats)> run);

// Host memory that `owner` holds. Each member of the team looks after a slice of it.
CopyEnd host_end(Region region, const std::shared_ptr<void>& owner,
                 const std::shared_ptr<ThreadTeam>& team);
// `bytes` is a multiple of 64.
Result<CopyEnd> pageable_end(std::size_t bytes, const std::shared_ptr<ThreadTeam>& team);

// Within host memory, on every thread of the team.
std::unique_ptr<Operation> host_copy(CopyEnd from, CopyEnd to,
                                     const std::shared_ptr<ThreadTeam>& team);
Result<std::unique_ptr<Operation>> host_copy(std::size_t bytes,
                                             const std::shared_ptr<ThreadTeam>& team);

}  // namespace gpuvet
