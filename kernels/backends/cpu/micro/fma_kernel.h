#pragma once

#include <cstdint>

namespace gpuvet {

// Multiply-adds that touch no memory, compiled once for each instruction set.
struct FmaKernel {
  const char* title;
  std::int64_t width;  // The floats that it keeps in registers.
  // Replaces each of `width` values by value * factor + addend, `steps` times over.
  void (*run)(float* values, float factor, float addend, std::int64_t steps);
};

// Data and not functions, so that nothing of them runs on a CPU that lacks their instructions.
extern const FmaKernel avx512_fma;
extern const FmaKernel avx2_fma;
extern const FmaKernel portable_fma;

}  // namespace gpuvet
