#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/fields.h"
#include "core/facts/measurement.h"

namespace gpuvet {

// tf32 is stored as f32. u8 is the type of work that only moves bytes.
GPUVET_ENUM(Dtype, f32, tf32, f16, bf16, f64, u8)

// One row's work. Its suite gives `variant` and `sizes` their meaning.
struct Task {
  Workload workload = Workload::gemm;
  Dtype dtype = Dtype::f32;
  std::string label;
  std::string variant;
  std::vector<std::int64_t> sizes;
  int pieces = 1;  // GPU launches to cut one operation into, where one would take too long.
  GPUVET_FIELDS(workload, dtype, label, variant, sizes, pieces)
};

// What one operation of a task amounts to.
struct Work {
  std::string shape;
  std::string unit;         // Of the rate.
  double amount = 0;        // The rate is this over the seconds.
  double flops = 0;         // Zero where the arithmetic roof does not bound it.
  double traffic = 0;       // Bytes of the device's own memory that it must read and write.
  std::uint64_t bytes = 0;  // The memory that it holds.
};

}  // namespace gpuvet
