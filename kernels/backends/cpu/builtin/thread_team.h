#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace gpuvet {

// Threads that stay alive between calls, because a small product takes less time than starting one.
class ThreadTeam {
 public:
  // The calling thread is member 0. The team is smaller if the system refuses more threads.
  explicit ThreadTeam(int size);
  ThreadTeam(const ThreadTeam&) = delete;
  ThreadTeam& operator=(const ThreadTeam&) = delete;
  ~ThreadTeam();

  int size() const { return static_cast<int>(helpers_.size()) + 1; }
  // Calls job(member) once for each member, and returns when all have.
  void run(const std::function<void(int)>& job);

 private:
  void serve(int member);
  void announce(const std::function<void(int)>* job);

  const std::function<void(int)>* job_ = nullptr;  // Null tells the helpers to end.
  std::atomic<std::int64_t> announced_ = 0;
  std::atomic<std::int64_t> finished_ = 0;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<std::thread> helpers_;
};

// Spins, then yields, until another thread has raised `counter` to `least`.
void wait_for(const std::atomic<std::int64_t>& counter, std::int64_t least);

}  // namespace gpuvet
