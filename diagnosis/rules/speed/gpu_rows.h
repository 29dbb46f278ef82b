#pragma once

#include <functional>
#include <string>
#include <vector>

#include "diagnosis/claim.h"
#include "diagnosis/situation.h"

namespace gpuvet {

// The verified rows of one GPU.
struct GpuRows {
  Subject subject;
  std::string name;  // "GPU 0 (NVIDIA A100)".
  std::vector<const Measurement*> rows;

  // The row that scores highest, of those with conditions; null if none scores above zero.
  const Measurement* highest(const std::function<double(const Measurement&)>& score) const;
};

// What `judge` says of each GPU. Nothing where no GPU is expected.
Claims of_each_gpu(const Situation& situation, Claims (*judge)(const GpuRows&));

// Of the readings that were taken while the row ran.
double throttled_share(const Measurement& row, Throttle reason);
// The mean clock as a share of the highest; 1 where either is not known.
double share_of_clock(const Measurement& row);

}  // namespace gpuvet
