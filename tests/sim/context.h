#pragma once

#include <cuda.h>

#include <functional>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tests/sim/device_work.h"
#include "tests/sim/memory.h"

struct CUevent_st {
  bool recorded = false;
  std::optional<double> reached_at;
};

struct CUmod_st {
  std::string ptx;
};

struct CUmemPoolHandle_st {
  std::map<CUdeviceptr, std::size_t> blocks;
  std::size_t kept_bytes = 0;  // Freed, but not yet given back.
  cuuint64_t release_threshold = 0;
};

namespace gpuvet::sim {

// A kernel or a copy that is no product.
struct Job {
  const char* place;  // For faults: roof, copy, pattern or check.
  double seconds;
  std::function<void()> compute;
  std::function<std::byte*()> end_of_result;  // A fault goes into the four bytes before it.
};

}  // namespace gpuvet::sim

// The default stream is a queue that runs only when someone waits. Its clock is not the host's:
// work takes the time that it would at a set rate.
struct CUctx_st {
  int references = 0;
  gpuvet::sim::DeviceMemory memory;
  CUmemPoolHandle_st pool;
  std::map<const std::byte*, std::size_t> pinned;
  std::set<CUcontext> peers;  // Whose memory it may reach.
  std::list<CUevent_st> events;
  std::list<CUmod_st> modules;

  void enqueue(gpuvet::sim::Product product);
  void enqueue_job(gpuvet::sim::Job job);
  // Work that takes no time on the clock, and is never at fault.
  void enqueue_chore(std::function<void()> chore) { queue_.push_back(std::move(chore)); }
  void record(CUevent event);
  bool is_idle() const { return queue_.empty(); }
  // Once a kernel has failed, every later wait fails too.
  CUresult drain();
  void require_no_leaks() const;

 private:
  bool starts(const char* place);
  void run(const gpuvet::sim::Product& product);
  void run(const gpuvet::sim::Job& job);

  std::vector<std::function<void()>> queue_;
  CUresult failure_ = CUDA_SUCCESS;
  double clock_seconds_ = 0;
  int products_ = 0;
};

namespace gpuvet::sim {

void set_current_context(CUcontext context);
bool is_current(CUcontext context);
// Having none is a violation.
CUctx_st& current_context();

// These two are driver.cpp's. A handle that is not one is a violation.
CUctx_st& primary_context(CUdevice device);
CUctx_st& live_context(CUcontext context);

void require_default_stream(CUstream stream);
// Applies a wrong-value or nan fault of that place, if there is one. `end` may yield null.
void spoil_if_asked(const char* place, const std::function<std::byte*()>& end);

}  // namespace gpuvet::sim
