#include "harness/bench/timing/cpu_control.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include "harness/bench/timing/sampling.h"
#include "platform/hardware/cpu.h"
#include "platform/hardware/other_programs.h"
#include "platform/hardware/pinning.h"

namespace gpuvet {
namespace {

void keep_slower(Round& slowest, const Round& times) {
  for (const NamedControl& control : sampled_controls)
    slowest.*control.seconds = std::max(slowest.*control.seconds, times.*control.seconds);
}

}  // namespace

CpuControl::CpuControl(int library_threads, std::optional<OpenMpTeam> openmp) {
  if (openmp && library_threads > 1) {
    openmp_ = openmp;
    openmp_kernels_ = std::vector<ControlKernels>(library_threads);
    return;
  }
  const std::vector<int> cores = allowed_cores();
  if (cores.size() < 2 || library_threads < std::ssize(cores)) return;
  try {
    for (const int core : cores) {
      threads_.emplace_back([this, core] { serve(core); });
      cores_.push_back(core);
    }
  } catch (const std::system_error&) {
    return;  // The cores that have a thread stand for the others.
  }
}

CpuControl::~CpuControl() {
  {
    const std::scoped_lock lock(mutex_);
    turn_ = -1;
  }
  wake_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

Round CpuControl::time(bool for_large_row) {
  if (openmp_) return time_in_openmp(*openmp_, for_large_row);
  {
    const std::scoped_lock lock(mutex_);
    ++turn_;
    for_large_row_ = for_large_row;
    callers_core_ = current_core();
    joined_ = 0;
    slowest_ = {};
    team_.members = 1 + std::ssize(cores_) - std::ranges::count(cores_, callers_core_);
    team_.arrivals = 0;
  }
  wake_.notify_all();
  const Round own = own_.time(for_large_row, team_, 0);
  // Sleeping here would let the system move one of the library's threads to this core.
  wait_for(answers_, turn_ * std::ssize(threads_));
  const std::scoped_lock lock(mutex_);
  keep_slower(slowest_, own);
  return slowest_;
}

Round CpuControl::time_in_openmp(const OpenMpTeam& openmp, bool for_large_row) {
  joined_ = 0;
  slowest_ = {};
  team_.arrivals = 0;
  openmp.run(static_cast<int>(openmp_kernels_.size()), [&](int member, int members) {
    std::unique_lock lock(mutex_);
    if (joined_++ == 0) team_.members = members;
    lock.unlock();
    const Round times = openmp_kernels_[member].time(for_large_row, team_, member);
    lock.lock();
    keep_slower(slowest_, times);
  });
  return slowest_;
}

void CpuControl::serve(int core) {
  // A thread that cannot be pinned goes to an idle core by itself.
  static_cast<void>(pin_to_core(core));
  ControlKernels kernels;
  std::unique_lock lock(mutex_);
  for (std::int64_t done = 0;; ++done) {
    wake_.wait(lock, [&] { return turn_ != done; });
    if (turn_ < 0) return;
    if (core != callers_core_) {
      const bool for_large_row = for_large_row_;
      const std::int64_t member = ++joined_;
      lock.unlock();
      const Round times = kernels.time(for_large_row, team_, member);
      lock.lock();
      keep_slower(slowest_, times);
    }
    ++answers_;
  }
}

Contention::Contention(int library_threads)
    : threads_(std::max(library_threads, 1)),
      spare_cores_(std::max(count_cores().allowed - threads_, 0)),
      others_(cpu_seconds_of_others()) {}

std::optional<Conditions> Contention::take() {
  const auto before = std::exchange(others_, cpu_seconds_of_others());
  const double seconds = std::exchange(clock_, {}).seconds();
  if (!before || !others_) return std::nullopt;
  // A tick's error may take this below zero, which the other rounds make up for.
  const double cores = (*others_ - *before) / seconds;
  return Conditions{.readings = 1,
                    .others_busy = std::clamp((cores - spare_cores_) / threads_, -0.1, 1.0)};
}

}  // namespace gpuvet
