#pragma once

#include <functional>
#include <optional>

#include "core/facts/measurement.h"
#include "harness/bench/planning/request.h"

namespace gpuvet {

class MeasureObserver {
 public:
  virtual ~MeasureObserver() = default;
  // The row as far as it is known, and the task at the size that was chosen for it.
  virtual void update(const Measurement& row, const Task& task) = 0;
  // A step begins, which is healthy even if it takes this long.
  virtual void allow(double seconds) = 0;
  // The times of the controls alone, where the device has some that run here.
  virtual Round time_controls(bool /*for_large_row*/) { return {}; }
  // The device's conditions since the call before.
  virtual std::optional<Conditions> take_conditions() { return std::nullopt; }
};

// One round of one task. The first chooses a size and checks exact inputs; each times random ones
// and checks those too. The observer's last update is the result.
void measure_task(const Engine& engine, const Task& task, const BenchRequest& request,
                  MeasureObserver& observer);

}  // namespace gpuvet
