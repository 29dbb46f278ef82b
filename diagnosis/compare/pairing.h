#pragma once

#include <string>
#include <vector>

#include "diagnosis/compare/compared_run.h"

namespace gpuvet::compare {

// One machine's runs before and after a change, the oldest first. One side may be empty.
struct Pairing {
  std::string name;
  std::vector<int> before;
  std::vector<int> after;
  PairedBy by = PairedBy::none;

  bool is_paired() const { return by != PairedBy::none; }
};

// The runs from `first_after` on are those after the change. docs/compare.md has the rules.
std::vector<Pairing> pair_machines(const std::vector<Run>& runs, int first_after);

// The latest run of that command on one side of a pairing, or null.
const Run* latest_of(const std::vector<Run>& runs, const std::vector<int>& side,
                     std::string_view command);

// The latest run of each command, the latest first: what the machine is like now. One that was
// interrupted does not replace the one before it.
std::vector<int> current_among(const std::vector<Run>& runs, const std::vector<int>& side);

// All runs, as one side.
std::vector<int> indices_of(const std::vector<Run>& runs);

}  // namespace gpuvet::compare
