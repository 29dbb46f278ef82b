#pragma once

#include <optional>
#include <string>

#include "harness/bench/timing/measure.h"
#include "kernels/engine.h"

namespace gpuvet {

// A backend's operation that knows how long its steps take, and says so before each.
class PacedOperation {
 public:
  PacedOperation(const Engine& engine, MeasureObserver& observer)
      : engine_(engine), observer_(observer) {}

  // Takes a task in place of the one before. False where the backend skips it.
  Result<bool> prepare(const Task& task);
  const Prepared& prepared() const { return prepared_; }

  Status load(Inputs inputs, std::uint64_t seed);
  // The backend's time for one operation of `repeats`.
  Result<double> run(int repeats);
  Verification verify();
  Result<std::vector<Figure>> figures();

  // By the wall clock: the last seen, or an estimate from the task before.
  double seconds_for(const Task& task) const;
  double seconds() const { return seconds_; }
  int repeats_in(double seconds) const;
  double seconds_verifying() const { return seconds_verifying_; }

 private:
  void allow(double operations);

  const Engine& engine_;
  MeasureObserver& observer_;
  Prepared prepared_;
  Work work_;
  double seconds_ = 0;
  double seconds_verifying_ = 0;
};

}  // namespace gpuvet
