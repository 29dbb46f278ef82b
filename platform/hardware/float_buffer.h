#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "core/base/result.h"

namespace gpuvet {

// Zeroed floats in pages of their own. The pages are huge ones where the system grants them for
// the asking, as NumPy's are.
class FloatBuffer {
 public:
  FloatBuffer() = default;
  static Result<FloatBuffer> allocate(std::size_t count);

  std::span<float> span() const { return {data_.get(), count_}; }

 private:
  std::shared_ptr<float> data_;
  std::size_t count_ = 0;
};

}  // namespace gpuvet
