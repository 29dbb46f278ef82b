#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "platform/vendor/nvml_conditions.h"

namespace gpuvet {

// Reads a GPU's sensors on a thread of its own, while the work runs.
class SensorLog {
 public:
  explicit SensorLog(const nvml::Sensors& sensors)
      : sensors_(sensors), thread_([this] { keep_reading(); }) {}
  SensorLog(const SensorLog&) = delete;
  SensorLog& operator=(const SensorLog&) = delete;
  ~SensorLog();

  // The readings since the call before, of which there is at least one.
  Conditions take();

 private:
  void keep_reading();

  nvml::Sensors sensors_;
  std::optional<Conditions> conditions_;
  bool ended_ = false;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::thread thread_;
};

}  // namespace gpuvet
