#pragma once

#include <vector>

#include "kernels/workloads/memory/pattern.h"

namespace gpuvet {

// An allocator under test. What is not overridden suits host memory.
class Allocator {
 public:
  virtual ~Allocator() = default;

  // Null where there is no room.
  virtual Result<std::byte*> allocate(std::size_t bytes) = 0;
  virtual Status release(std::byte* block) = 0;
  // The most that may be taken now.
  virtual std::uint64_t allowed_bytes() const = 0;

  // Returns when every call so far has taken effect.
  virtual Status wait() { return Done{}; }
  // Gives back what it keeps only for speed.
  virtual Status trim() { return Done{}; }
  virtual Status write(Region region, std::uint64_t seed);
  virtual Verification check(Region region, std::uint64_t seed);
  // The memory in use by the system's count. Only differences mean something.
  virtual std::uint64_t taken_bytes() const;
  // Of probes that suit only this allocator.
  virtual Result<std::vector<Figure>> own_figures() { return std::vector<Figure>{}; }
};

class MallocAllocator : public Allocator {
 public:
  explicit MallocAllocator(std::uint64_t allowed) : allowed_(allowed) {}

  Result<std::byte*> allocate(std::size_t bytes) override;
  Status release(std::byte* block) override;
  std::uint64_t allowed_bytes() const override { return allowed_; }

 private:
  std::uint64_t allowed_;
};

// A request that names no limit gets a cautious one.
std::uint64_t allowed_host_bytes(const BackendRequest& request);
Prepared skipped_for_memory(std::uint64_t needed, std::uint64_t allowed, std::string_view kind);
Figure size_figure(const char* name, std::uint64_t bytes);

}  // namespace gpuvet
