#pragma once

// All code that depends on the compiler.

#include <array>
#include <cstdint>

#ifdef _MSC_VER
#include <immintrin.h>
#include <intrin.h>
#else
#include <cpuid.h>
#endif

// Inlines every call in a function, so that its arrays of vectors can live in registers.
#ifdef _MSC_VER
#define GPUVET_FLATTEN [[msvc::flatten]]
#else
#define GPUVET_FLATTEN [[gnu::flatten]]
#endif

// Makes a vector register seem to be read here. Where a factor of an FMA is dead afterwards, GCC
// writes the sum over it, and soon spills.
#if defined(__GNUC__) && defined(__AVX__)
#define GPUVET_KEEP_ALIVE(vector) __asm__ volatile("" : : "v"(vector))
#else
#define GPUVET_KEEP_ALIVE(vector) static_cast<void>(vector)
#endif

// Makes a function seem to have an effect. GCC drops the call of one that only prefetches.
#ifdef __GNUC__
#define GPUVET_KEEP_CALL() __asm__ volatile("")
#else
#define GPUVET_KEEP_CALL() static_cast<void>(0)
#endif

namespace gpuvet {

// EAX, EBX, ECX and EDX.
inline std::array<std::uint32_t, 4> cpuid(std::uint32_t leaf, std::uint32_t subleaf = 0) {
  std::array<std::uint32_t, 4> registers{};
#ifdef _MSC_VER
  __cpuidex(reinterpret_cast<int*>(registers.data()), static_cast<int>(leaf),
            static_cast<int>(subleaf));
#else
  __cpuid_count(leaf, subleaf, registers[0], registers[1], registers[2], registers[3]);
#endif
  return registers;
}

// XCR0: the register sets that the operating system saves. Needs OSXSAVE.
inline std::uint32_t saved_register_sets() {
#ifdef _MSC_VER
  return static_cast<std::uint32_t>(_xgetbv(0));
#else
  std::uint32_t low = 0;
  std::uint32_t high = 0;
  __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
#endif
}

}  // namespace gpuvet
