#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "core/base/result.h"
#include "kernels/common/random.h"
#include "kernels/engine.h"
#include "kernels/task.h"
#include "platform/hardware/float_buffer.h"

namespace gpuvet {

std::size_t element_bytes(Dtype dtype);
// The largest relative error of rounding to the type: 2^-24 for f32.
double unit_roundoff(Dtype dtype);
// The type in which a result is kept: f32 for tf32.
Dtype result_type(Dtype dtype);

// Floating-point elements in host memory, as a library takes them. It starts on a page.
class Tensor {
 public:
  Tensor() = default;
  static Result<Tensor> allocate(Dtype dtype, std::size_t count);

  Dtype dtype() const { return dtype_; }
  std::size_t size() const { return count_; }
  std::size_t bytes() const { return count_ * element_bytes(dtype_); }
  void* data() const { return storage_.span().data(); }
  // Of f32 and tf32 only.
  std::span<float> floats() const { return storage_.span().first(count_); }

  void read(std::size_t first, std::span<double> into) const;
  double at(std::size_t index) const;
  // These round to the nearest value of the type.
  void write(std::size_t first, std::span<const double> values) const;
  void set(std::size_t index, double value) const;

  // Uniform in [-1, 1], and never subnormal, since some hardware takes those for zero.
  void fill_random(RandomBits random) const;
  // Of either sign, from 1 to `most`.
  void fill_integers(std::int64_t most, RandomBits random) const;
  void fill_nan() const;

  struct NotFinite {
    std::size_t first;
    std::size_t count;
  };
  std::optional<NotFinite> find_not_finite() const;

 private:
  Dtype dtype_ = Dtype::f32;
  std::size_t count_ = 0;
  FloatBuffer storage_;
};

// However `terms` products of this type are added, the result's error is at most this share of the
// sum of their magnitudes, plus `rounding_floor`.
double rounding_bound(Dtype dtype, std::int64_t terms);
double rounding_floor(Dtype dtype);

}  // namespace gpuvet
