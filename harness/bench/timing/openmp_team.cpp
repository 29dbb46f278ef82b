#include "harness/bench/timing/openmp_team.h"

#include "platform/shared_library.h"

namespace gpuvet {

// A library's symbols include those of its dependencies, whatever a wheel has renamed them to.
std::optional<OpenMpTeam> OpenMpTeam::of_library(const std::string& library) {
  if (library.empty()) return std::nullopt;
  const auto opened = SharedLibrary::open(library);
  OpenMpTeam team;
  const bool found = opened && opened->bind("GOMP_parallel", team.parallel_) &&
                     opened->bind("omp_get_thread_num", team.member_) &&
                     opened->bind("omp_get_num_threads", team.members_);
  return found ? std::optional(team) : std::nullopt;
}

void OpenMpTeam::run(int threads, const Job& job) const {
  auto body = [&] { job(member_(), members_()); };
  parallel_([](void* data) { (*static_cast<decltype(body)*>(data))(); }, &body, threads, 0);
}

}  // namespace gpuvet
