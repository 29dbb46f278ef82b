#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/record/record.h"

// What a record says of its machine, and how two records differ in that.
namespace gpuvet::compare {

struct Aspect {
  std::string value;
  std::optional<double> amount;  // Of one that wavers, such as a clock. More is better.
  bool needs_both = false;       // A record without it did not look, rather than found nothing.
  // The rows that it can bear on.
  std::optional<Device> device;
  std::optional<int> device_index;
  std::string backend;
  std::optional<Workload> workload;
  std::string framework;  // "PyTorch", if it is the version or the build of that.
  std::string version;    // Of a library, where it is known.
};

struct Aspects {
  std::map<std::pair<DifferenceKind, std::string>, Aspect> named;
  std::string command;
  bool has_machine = false;
  bool has_python = false;
};

Aspects aspects_of(const Record& record);

struct AspectChange {
  Difference difference;
  Aspect aspect;            // The later one, or else the earlier.
  bool improved = false;    // Its amount rose, so it explains no slowdown.
  bool only_moved = false;  // It is the same version of a library, in another folder.
};

// Frameworks first, and then in the order of DifferenceKind.
std::vector<AspectChange> changes_between(const Aspects& before, const Aspects& after);

// A GPU that is gone is first of all a symptom.
inline bool is_symptom(const Difference& change) {
  return change.kind == DifferenceKind::hardware && !change.after;
}

}  // namespace gpuvet::compare
