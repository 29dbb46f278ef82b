#pragma once

// What the benchmark runner asks of a backend. All of it lives in a worker.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/base/result.h"
#include "kernels/task.h"

namespace gpuvet {

enum class Inputs {
  random,  // With full mantissas, which draw as much power as real data.
  exact,   // Integers whose result needs no rounding in any order.
};

struct Mismatch {
  MeasurementFault fault = MeasurementFault::wrong_value;
  std::string detail;  // Names one element, its value and the right one.
};

// Empty where the result is right. An Error is the backend's, and says nothing of the result.
using Verification = Result<std::optional<Mismatch>>;

// One task, set up on one backend.
class Operation {
 public:
  virtual ~Operation() = default;

  // Makes seeded inputs, and spoils the output so that an element that is never written fails.
  virtual Status load(Inputs inputs, std::uint64_t seed) = 0;
  // Does the work `repeats` times, waits, and returns the seconds that all of them took.
  virtual Result<double> run(int repeats) = 0;
  // Holds the last result to an independent reference.
  virtual Verification verify() = 0;
  // Results beside the rate. It is asked once, after the first round's timing.
  virtual Result<std::vector<Figure>> figures() { return std::vector<Figure>{}; }
};

// An operation, or else why this backend does not do that task here.
struct Prepared {
  std::unique_ptr<Operation> operation;
  std::string skip_reason;
  std::string algorithm;  // That the library chose, where it tells.
};

inline Prepared skipped(std::string reason) { return {.skip_reason = std::move(reason)}; }

struct BackendRequest {
  std::string library;  // The vendor library; empty for a built-in backend.
  std::string driver;   // libcuda, for a GPU backend.
  int threads = 1;
  int device = 0;
  std::string kernel;  // Of the built-in CPU backend; empty picks the fastest that runs here.
  std::uint64_t host_bytes = 0;  // The host memory that may be used.
  double memory_share = 0.5;     // Of a GPU's free memory, which may be used.
  std::string wddm_nvml;         // NVML, where Windows manages the GPU's memory; else empty.
  GPUVET_FIELDS(library, driver, threads, device, kernel, host_bytes, memory_share, wddm_nvml)
};

struct BackendDescription {
  std::string implementation;  // "oneDNN 2.6.3", "built-in AVX2".
  std::string device_name;     // Of a GPU.
  std::optional<std::uint64_t> free_device_bytes;
  bool simulated = false;
  int threads = 0;  // That a CPU backend really uses, which may not be the number asked for.
};

// A started backend. It outlives its operations, of which there is one at a time.
struct Engine {
  BackendDescription description;
  std::function<Result<Prepared>(const Task&)> prepare;
};

}  // namespace gpuvet
