#pragma once

#include <string>
#include <vector>

#include "core/base/lists.h"
#include "kernels/engine.h"

namespace gpuvet {

// Empty if one run is right; otherwise what is wrong, or the error.
inline std::string complaint_of(Operation& operation, std::uint64_t seed = 1, bool runs = true) {
  const Inputs inputs = seed % 2 == 0 ? Inputs::exact : Inputs::random;
  if (const Status loaded = operation.load(inputs, seed); !loaded) return loaded.error().message;
  if (const auto ran = runs ? operation.run(1) : 0.0; !ran) return ran.error().message;
  const Verification verified = operation.verify();
  if (!verified) return verified.error().message;
  return *verified ? "mismatch: " + (*verified)->detail : "";
}

// Negative where there is no such figure.
inline double figure_in(const std::vector<Figure>& figures, const std::string& name) {
  const Figure* found = find_by(figures, &Figure::name, name);
  return found == nullptr ? -1 : found->value;
}

}  // namespace gpuvet
