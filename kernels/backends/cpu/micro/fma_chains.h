#pragma once

// As in tiles.h, every function is a member of a template over the instruction set.

#include <cstdint>
#include <utility>

#include "kernels/backends/cpu/micro/fma_kernel.h"

namespace gpuvet {

// `Isa` has enough independent `chains`, of `lanes` floats, to hide the latency of every unit.
template <class Isa>
class FmaChains {
 public:
  static consteval FmaKernel kernel(const char* title) {
    return {title, Isa::chains * Isa::lanes, run};
  }

 private:
  static void run(float* values, float factor, float addend, std::int64_t steps) {
    load(values, factor, addend, steps, std::make_integer_sequence<std::int64_t, Isa::chains>{});
  }

  template <std::int64_t... chain>
  static void load(float* values, float factor, float addend, std::int64_t steps,
                   std::integer_sequence<std::int64_t, chain...>) {
    advance(values, factor, addend, steps, Isa::load(values + chain * Isa::lanes)...);
  }

  // Each chain is a variable of its own, since an array might be left in memory.
  template <class... Vector>
  static void advance(float* values, float factor, float addend, std::int64_t steps,
                      Vector... chains) {
    const auto factors = Isa::broadcast(factor);
    const auto addends = Isa::broadcast(addend);
    for (; steps > 0; --steps) ((chains = Isa::multiply_add(chains, factors, addends)), ...);
    ((Isa::store(values, chains), values += Isa::lanes), ...);
  }
};

}  // namespace gpuvet
