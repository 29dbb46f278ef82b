#include "harness/bench/timing/sensor_log.h"

#include <chrono>
#include <utility>

#include "harness/bench/measurement_rows.h"

namespace gpuvet {
namespace {

constexpr std::chrono::milliseconds reading_interval(40);

}  // namespace

SensorLog::~SensorLog() {
  {
    const std::scoped_lock lock(mutex_);
    ended_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

Conditions SensorLog::take() {
  const std::scoped_lock lock(mutex_);
  if (!conditions_) return sensors_.read();
  return *std::exchange(conditions_, std::nullopt);
}

void SensorLog::keep_reading() {
  std::unique_lock lock(mutex_);
  while (!wake_.wait_for(lock, reading_interval, [this] { return ended_; })) {
    add_conditions(conditions_, sensors_.read());
  }
}

}  // namespace gpuvet
