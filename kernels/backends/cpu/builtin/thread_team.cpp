#include "kernels/backends/cpu/builtin/thread_team.h"

#include <emmintrin.h>

#include <chrono>
#include <system_error>

namespace gpuvet {
namespace {

constexpr auto spin_time = std::chrono::milliseconds(2);

// Whether `counter` reached `least` within some microseconds.
bool spin_for(const std::atomic<std::int64_t>& counter, std::int64_t least) {
  for (int spins = 0; spins < 200; ++spins) {
    if (counter.load() >= least) return true;
    _mm_pause();
  }
  return false;
}

}  // namespace

void wait_for(const std::atomic<std::int64_t>& counter, std::int64_t least) {
  while (!spin_for(counter, least)) std::this_thread::yield();
}

ThreadTeam::ThreadTeam(int size) {
  for (int member = 1; member < size; ++member) {
    try {
      helpers_.emplace_back([this, member] { serve(member); });
    } catch (const std::system_error&) {
      break;
    }
  }
}

ThreadTeam::~ThreadTeam() {
  announce(nullptr);
  for (std::thread& helper : helpers_) helper.join();
}

void ThreadTeam::run(const std::function<void(int)>& job) {
  finished_ = 0;
  announce(&job);
  job(0);
  wait_for(finished_, std::ssize(helpers_));
}

void ThreadTeam::announce(const std::function<void(int)>* job) {
  {
    const std::scoped_lock lock(mutex_);
    job_ = job;
    ++announced_;
  }
  wake_.notify_all();
}

void ThreadTeam::serve(int member) {
  for (std::int64_t next = 1;; ++next) {
    const auto bedtime = std::chrono::steady_clock::now() + spin_time;
    while (!spin_for(announced_, next)) {
      if (std::chrono::steady_clock::now() < bedtime) {
        std::this_thread::yield();
      } else {
        std::unique_lock lock(mutex_);
        wake_.wait(lock, [&] { return announced_ >= next; });
      }
    }
    if (job_ == nullptr) return;
    (*job_)(member);
    ++finished_;
  }
}

}  // namespace gpuvet
