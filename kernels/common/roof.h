#pragma once

#include <optional>
#include <string>
#include <utility>

#include "core/base/result.h"
#include "core/facts/measurement.h"
#include "kernels/engine.h"

namespace gpuvet {

// An Error with a fault is the device's failure. One without, such as a lack of memory or a driver
// that cannot compile the kernels, only leaves the roofs unknown.
template <class T>
struct RoofResult : Result<T> {
  using Result<T>::Result;
  RoofResult(Error why, std::optional<MeasurementFault> kind)
      : Result<T>(std::move(why)), fault(kind) {}

  std::optional<MeasurementFault> fault;
};

// Runs the FMA and copy kernels for about `seconds` in all, checks their results, and derives the
// peaks from the device's attributes. It runs in a worker.
RoofResult<Roof> measure_roof(Device device, const BackendRequest& request, double seconds);

// The best rate of a copy of `bytes` in about `seconds`, counting what is read and what is written.
RoofResult<double> measure_copy_gbps(Operation& copy, std::uint64_t bytes, double seconds);

RoofResult<double> wrong_roof_kernel(const std::string& kernel, const std::string& detail);

}  // namespace gpuvet
