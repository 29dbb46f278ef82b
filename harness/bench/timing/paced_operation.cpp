#include "harness/bench/timing/paced_operation.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kernels/common/host_clock.h"
#include "kernels/suite.h"

namespace gpuvet {
namespace {

// A step may take this many times its estimate before the timeout starts to run.
constexpr double patience = 10;
// Low, so that steps which only move memory are never underestimated.
constexpr double bytes_per_second = 1e9;
// A library may try each of its algorithms several times.
constexpr double operations_in_a_search = 50;

}  // namespace

void PacedOperation::allow(double operations) {
  observer_.allow(patience *
                  (operations * seconds_ + static_cast<double>(work_.bytes) / bytes_per_second));
}

double PacedOperation::seconds_for(const Task& task) const {
  if (work_.amount == 0) return 0;
  return seconds_ * suite_of(task.workload).work_of(task).amount / work_.amount;
}

Result<bool> PacedOperation::prepare(const Task& task) {
  seconds_ = seconds_for(task);
  work_ = suite_of(task.workload).work_of(task);
  // The old operation goes first, so that both need not fit at once.
  prepared_ = {};
  allow(task.workload == Workload::conv ? operations_in_a_search : 0);
  auto prepared = engine_.prepare(task);
  if (!prepared) return prepared.error();
  prepared_ = *std::move(prepared);
  return prepared_.operation != nullptr;
}

Status PacedOperation::load(Inputs inputs, std::uint64_t seed) {
  allow(0);
  return prepared_.operation->load(inputs, seed);
}

Result<double> PacedOperation::run(int repeats) {
  allow(repeats);
  const HostClock wall;
  const auto seconds = prepared_.operation->run(repeats);
  if (!seconds) return seconds.error();
  seconds_ = std::max(wall.seconds() / repeats, 1e-9);
  if (!std::isfinite(*seconds) || *seconds <= 0) {
    return Error{fmt::format("its timer gave {:g} s for an operation", *seconds / repeats)};
  }
  return *seconds / repeats;
}

Verification PacedOperation::verify() {
  allow(1);
  const HostClock wall;
  Verification result = prepared_.operation->verify();
  seconds_verifying_ += wall.seconds();
  return result;
}

Result<std::vector<Figure>> PacedOperation::figures() {
  observer_.allow(patience *
                  static_cast<double>(engine_.description.free_device_bytes.value_or(0)) /
                  bytes_per_second / 10);
  return prepared_.operation->figures();
}

int PacedOperation::repeats_in(double seconds) const {
  return static_cast<int>(std::clamp(seconds / std::max(seconds_, 1e-9), 1.0, 1e9));
}

}  // namespace gpuvet
