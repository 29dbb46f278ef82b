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
Claims of_each_gpu(const Situation& situation, const std::function<Claims(const GpuRows&)>& judge);

// Of the readings that were taken while the row ran.
double throttled_share(const Measurement& row, Throttle reason);
// In enough of them to matter, however few those are.
bool is_often_throttled(const Measurement& row, Throttle reason);
// Whether the driver gave that reason often enough, and the clock shows it.
bool is_held_back(const Measurement& row, Throttle reason);
// By heat or by the hardware's protection. A power limit is then not what keeps the clock low.
bool is_braked(const Measurement& row);
// Less than half of its power limit.
bool draws_little(const Measurement& row);
// A short row can read a low mean power at the limit, but not so low a clock too.
bool is_starved(const Measurement& row);
// The mean clock as a share of the highest; 1 where either is not known.
double share_of_clock(const Measurement& row);

}  // namespace gpuvet
