#pragma once

#include <optional>
#include <vector>

#include "diagnosis/claim.h"
#include "diagnosis/compare/compared_run.h"

// What works in one record of `check` and fails in another.
namespace gpuvet::compare {

struct Breakage {
  const Run* before = nullptr;
  const Run* after = nullptr;
  std::vector<const RunError*> errors;  // The new ones. None where only the GPU was lost.

  Words first_error() const;
};

// Nothing unless both are of `check`, and something broke.
std::optional<Breakage> breakage_between(const Run& before, const Run& after);

// The indices of the changes that can explain it, the framework's own first.
std::vector<std::size_t> explanations(const std::vector<AspectChange>& changes,
                                      const Breakage& breakage);

// Marks the first of the `ranked` changes as suspected, and returns those.
std::vector<Difference> mark_explanations(std::vector<AspectChange>& changes,
                                          const std::vector<std::size_t>& ranked);

Claim claim_of(const Breakage& breakage, const std::vector<Difference>& suspects);

// The summary of two checks where nothing broke.
Words unbroken_summary(const Run& before, const Run& after);

}  // namespace gpuvet::compare
