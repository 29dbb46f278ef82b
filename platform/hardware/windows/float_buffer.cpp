#include "platform/hardware/float_buffer.h"

#include <windows.h>

#include "core/base/text.h"

namespace gpuvet {

// Large pages need a privilege that ordinary accounts lack.
Result<FloatBuffer> FloatBuffer::allocate(std::size_t count) {
  const std::size_t bytes = (count + 1) * sizeof(float);
  void* const pages = ::VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  if (pages == nullptr) return Error{text::bytes(bytes) + " of memory could not be allocated"};
  FloatBuffer buffer;
  buffer.data_.reset(static_cast<float*>(pages),
                     [](float* start) { ::VirtualFree(start, 0, MEM_RELEASE); });
  buffer.count_ = count;
  return buffer;
}

}  // namespace gpuvet
