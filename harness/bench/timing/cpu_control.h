#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "harness/bench/timing/control_kernels.h"
#include "harness/bench/timing/openmp_team.h"
#include "kernels/common/host_clock.h"

namespace gpuvet {

// A built-in SGEMM that runs in turn with a library, so that both meet the same clock and
// the same neighbours. A library on every core goes at the pace of the slowest, so the control
// then runs on each. Its threads sleep in between, and so never fight the library's.
// GNU OpenMP's threads do not give way while they wait, so there they run the control themselves.
class CpuControl {
 public:
  explicit CpuControl(int library_threads, std::optional<OpenMpTeam> openmp = {});
  CpuControl(const CpuControl&) = delete;
  CpuControl& operator=(const CpuControl&) = delete;
  ~CpuControl();

  // Each control on the core that was slowest at it.
  Round time(bool for_large_row);

 private:
  void serve(int core);
  Round time_in_openmp(const OpenMpTeam& openmp, bool for_large_row);

  std::optional<OpenMpTeam> openmp_;
  std::vector<ControlKernels> openmp_kernels_;  // One for each thread.
  ControlKernels own_;
  ControlTeam team_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::int64_t turn_ = 0;  // Negative tells the threads to end.
  bool for_large_row_ = false;
  int callers_core_ = 0;
  std::int64_t joined_ = 0;
  Round slowest_;
  std::atomic<std::int64_t> answers_ = 0;
  std::vector<int> cores_;  // Those that have a thread.
  std::vector<std::thread> threads_;
};

// How far other programs compete for the cores that a library's threads need.
class Contention {
 public:
  explicit Contention(int library_threads);

  // Since the call before. Its `others_busy` is the share of those cores that the others took.
  std::optional<Conditions> take();

 private:
  int threads_;
  int spare_cores_;
  HostClock clock_;
  std::optional<double> others_;
};

}  // namespace gpuvet
