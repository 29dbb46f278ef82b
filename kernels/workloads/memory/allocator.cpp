#include "kernels/workloads/memory/allocator.h"

#include <fmt/core.h>

#include <cstdlib>

#include "core/base/text.h"
#include "platform/hardware/resident_memory.h"

namespace gpuvet {

Status Allocator::write(Region region, std::uint64_t seed) {
  write_pattern(region, seed);
  return Done{};
}

Verification Allocator::check(Region region, std::uint64_t seed) {
  return check_pattern(region, seed);
}

std::uint64_t Allocator::taken_bytes() const { return own_resident_bytes(); }

Result<std::byte*> MallocAllocator::allocate(std::size_t bytes) {
  return static_cast<std::byte*>(std::malloc(bytes));
}

Status MallocAllocator::release(std::byte* block) {
  std::free(block);
  return Done{};
}

std::uint64_t allowed_host_bytes(const BackendRequest& request) {
  return request.host_bytes == 0 ? 512 * mebibyte : request.host_bytes;
}

Prepared skipped_for_memory(std::uint64_t needed, std::uint64_t allowed, std::string_view kind) {
  return skipped(fmt::format("it needs {} of {}, and {} may be used", text::bytes(needed), kind,
                             text::bytes(allowed)));
}

Figure size_figure(const char* name, std::uint64_t bytes) {
  return {name, static_cast<double>(bytes) / mebibyte, "MiB"};
}

}  // namespace gpuvet
