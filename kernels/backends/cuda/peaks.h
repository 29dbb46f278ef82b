#pragma once

#include "core/facts/measurement.h"

namespace gpuvet::cuda {

// Each is zero where the driver does not tell it.
struct PeakAttributes {
  int compute_capability = 0;  // 86 for sm_86.
  int multiprocessors = 0;
  int clock_khz = 0;
  int memory_clock_khz = 0;
  int bus_bits = 0;
  int f32_to_f64 = 0;
};

// Sets the peaks, f64_share and basis of a roof whose rates are measured.
void derive_peaks(const PeakAttributes& gpu, Roof& roof);

}  // namespace gpuvet::cuda
