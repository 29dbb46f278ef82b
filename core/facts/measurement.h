#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/fields.h"
#include "core/facts/outcome.h"

namespace gpuvet {

GPUVET_ENUM(Workload, gemm, conv, alloc, bandwidth)
GPUVET_ENUM(Device, cpu, gpu)
GPUVET_ENUM(MeasurementFault, wrong_value, not_finite, vendor_error)
GPUVET_ENUM(Throttle, power_cap, heat, hardware)
GPUVET_ENUM(StopReason, steady, time_up, interrupted)

// One visit to a row, in a process of its own. Other rows are measured between two rounds.
struct Round {
  double seconds = 0;  // The median of its samples.
  // Of a fixed built-in kernel on the same device, timed in turn with the samples.
  std::optional<double> control_seconds;
  // These are timed only beside a large CPU row; core/facts/control_work.h has their work.
  std::optional<double> large_control_seconds;
  std::optional<double> team_control_seconds;
  std::optional<double> clock_control_seconds;
  GPUVET_FIELDS(seconds, control_seconds, large_control_seconds, team_control_seconds,
                clock_control_seconds)
};

// One of the controls of a round.
using Control = std::optional<double> Round::*;

// A result beside the rate, such as "p99 latency" in "us".
struct Figure {
  std::string name;
  double value = 0;
  std::string unit;
  GPUVET_FIELDS(name, value, unit)
};

// One verified stretch of a sustained run.
struct BurnPoint {
  double at = 0;  // Seconds from its start.
  double rate = 0;
  std::optional<double> clock_mhz;
  std::optional<double> celsius;
  GPUVET_FIELDS(at, rate, clock_mhz, celsius)
};

// The state of a GPU while a row ran. What the driver does not tell is absent.
struct Conditions {
  int readings = 0;
  std::optional<double> clock_mhz;  // The mean.
  std::optional<double> max_clock_mhz;
  std::optional<double> memory_clock_mhz;
  std::optional<double> watts;  // The highest.
  std::optional<double> power_limit_watts;
  std::optional<double> default_power_limit_watts;
  std::optional<double> celsius;            // The highest.
  std::map<std::string, double> throttled;  // The share of readings, by the name of a Throttle.
  std::optional<int> pcie_generation;       // The highest, since an idle link slows down.
  std::optional<int> max_pcie_generation;   // Of the card in this slot.
  std::optional<int> pcie_lanes;
  std::optional<int> max_pcie_lanes;
  std::optional<double> others_busy;  // The share of the device that other programs took.
  GPUVET_FIELDS(readings, clock_mhz, max_clock_mhz, memory_clock_mhz, watts, power_limit_watts,
                default_power_limit_watts, celsius, throttled, pcie_generation, max_pcie_generation,
                pcie_lanes, max_pcie_lanes, others_busy)
};

struct Measurement {
  Workload workload = Workload::gemm;
  std::string backend;  // builtin, onednn, openblas, cublas, cudnn, torch or paddle.
  std::string dtype = "f32";
  std::optional<double> seconds;  // The median time of one operation. Only if verified.
  std::optional<double> rate;     // Only if verified. Higher is better in every unit.
  std::string unit = "GFLOP/s";
  bool verified = false;

  Outcome outcome = Outcome::skipped;
  std::optional<MeasurementFault> fault;  // Set where the outcome is `failed`.
  std::string reason;                     // Why there is no rate.
  std::string shape;                      // "MxNxK" for a GEMM.
  std::string variant;                    // "NT", "forward NHWC", "pinned to device".
  std::string label;                      // Where the shape comes from: "ResNet-50 stem".
  Device device = Device::cpu;
  std::string device_name;
  std::optional<int> device_index;     // On a GPU.
  std::optional<int> threads;          // On the CPU.
  std::string implementation;          // For people: "oneDNN 2.6.3", "built-in AVX2".
  std::optional<std::string> library;  // The file behind the number.
  std::optional<double> speedup;       // Of a GPU row, over the fastest CPU row of the same work.
  bool simulated = false;              // If so, the rate is no performance figure.
  std::vector<double> samples;         // Seconds for one operation.
  std::vector<Round> rounds;
  std::optional<int> control_version;  // Of a CPU row's controls. Absent for the first.
  std::optional<double> noise;         // The standard error of `seconds`, as a share of it.
  std::optional<StopReason> stopped;
  double verify_seconds = 0;            // Spent on checking results.
  std::optional<double> expected_rate;  // The most that the measured roofs allow for this work.
  std::optional<double> share_of_peak;
  std::vector<Figure> figures;
  bool sustained = false;  // It was meant to be a burn, even if it ended before its first stretch.
  std::vector<BurnPoint> burn;
  std::optional<Conditions> conditions;
  GPUVET_FIELDS(workload, backend, dtype, seconds, rate, unit, verified, outcome, fault, reason,
                shape, variant, label, device, device_name, device_index, threads, implementation,
                library, speedup, simulated, samples, rounds, noise, stopped, verify_seconds,
                expected_rate, share_of_peak, figures, burn, conditions, control_version, sustained)
};

// What one device should give: peaks from its attributes, and roofs from FMA and copy kernels.
struct Roof {
  Device device = Device::cpu;
  std::optional<int> device_index;
  std::string device_name;
  std::optional<int> threads;
  std::optional<double> fma_gflops;  // In f32.
  std::optional<double> copy_gbps;   // Bytes read and written.
  std::optional<double> peak_gflops;
  std::optional<double> peak_gbps;
  std::optional<double> f64_share;  // Of the f32 rate.
  std::string basis;                // How the peak was derived.
  bool simulated = false;
  GPUVET_FIELDS(device, device_index, device_name, threads, fma_gflops, copy_gbps, peak_gflops,
                peak_gbps, f64_share, basis, simulated)
};

// An install guide's benchmark, timed its way and the right way.
struct GuideTiming {
  std::string preset;
  std::string guide;  // Which of the preset's guides.
  std::string framework;
  std::string shape;
  std::string quantity;  // What the next two are: "GPU time", "GPU over CPU".
  std::string unit;      // "s" or "x".
  std::optional<double> guide_way;
  std::optional<double> correct;
  std::string claim;   // The guide's own figure.
  std::string remark;  // Why they differ, or why a figure is absent.
  bool simulated = false;
  GPUVET_FIELDS(preset, guide, framework, shape, quantity, unit, guide_way, correct, claim, remark,
                simulated)
};

}  // namespace gpuvet
