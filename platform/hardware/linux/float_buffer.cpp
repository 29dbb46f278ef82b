#include "platform/hardware/float_buffer.h"

#include <sys/mman.h>

#include "core/base/text.h"

namespace gpuvet {

Result<FloatBuffer> FloatBuffer::allocate(std::size_t count) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const std::size_t bytes = (count * sizeof(float) / huge_page + 1) * huge_page;
  const std::size_t mapped = bytes + huge_page;
  void* const pages =
      ::mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return Error{text::bytes(bytes) + " of memory could not be allocated"};

  void* start = pages;
  std::size_t room = mapped;
  std::align(huge_page, bytes, start, room);
  ::madvise(start, bytes, MADV_HUGEPAGE);  // Ordinary pages will do if this is refused.
  FloatBuffer buffer;
  buffer.data_.reset(static_cast<float*>(start), [=](float*) { ::munmap(pages, mapped); });
  buffer.count_ = count;
  return buffer;
}

}  // namespace gpuvet
