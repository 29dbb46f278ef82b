#include "diagnosis/compare/suspects.h"

#include <algorithm>

#include "core/base/lists.h"
#include "core/base/text.h"
#include "core/facts/backend_libraries.h"

namespace gpuvet::compare {
namespace {

// From the least likely to the likeliest.
enum class Suspicion {
  none,
  remote,
  shared_software,
  clock,
  driver,
  own_library,
  own_variable,
  decisive
};

// A worker gets its threads from --threads alone.
bool is_kept_from_workers(std::string_view name) {
  return has(team_variables, name) ||
         std::ranges::any_of(backend_libraries, [&](const BackendLibrary& library) {
           return library.thread_variable == name;
         });
}

// oneDNN has two names for no limit, which is also what it has without the variable.
bool limits_nothing(const Difference& change) {
  const auto is_open = [](const std::optional<std::string>& value) {
    const std::string lower = text::lower(value.value_or(""));
    return lower.empty() || lower == "all" || lower == "default";
  };
  return change.name.ends_with("_MAX_CPU_ISA") && is_open(change.before) && is_open(change.after);
}

bool can_reach(const AspectChange& change, const Comparison& row) {
  const Aspect& aspect = change.aspect;
  if (is_kept_from_workers(change.difference.name) || limits_nothing(change.difference))
    return false;
  if (change.improved || (aspect.device && aspect.device != row.device)) return false;
  if (aspect.device_index && aspect.device_index != row.device_index) return false;
  if (aspect.workload && aspect.workload != row.workload) return false;
  // A framework computes with the vendors' libraries.
  const bool is_framework = row.backend == "torch" || row.backend == "paddle";
  return aspect.backend.empty() || aspect.backend == row.backend || is_framework;
}

// A change in software that this row's backend alone runs.
Suspicion suspicion_of_own(const AspectChange& change) {
  switch (change.difference.kind) {
    case DifferenceKind::variable:
      return Suspicion::own_variable;
    case DifferenceKind::library:
      // The file that the row really loaded, rather than one that lay in reach.
      return change.aspect.needs_both ? Suspicion::own_library : Suspicion::shared_software;
    default:
      return Suspicion::shared_software;
  }
}

Suspicion suspicion_of(const AspectChange& change, const Comparison& row) {
  if (!can_reach(change, row)) return Suspicion::none;
  // What slows the whole device slows the control too; what a library does, does not.
  const bool control_too = row.moved == Moved::rate && row.ratio_change;
  const bool control_held = row.moved == Moved::both || row.moved == Moved::ratio;
  if (change.aspect.backend == row.backend) {
    return control_too && row.backend != "builtin" ? Suspicion::remote : suspicion_of_own(change);
  }
  const std::string& name = change.difference.name;
  switch (change.difference.kind) {
    case DifferenceKind::hardware:
      return is_symptom(change.difference) ? Suspicion::remote : Suspicion::decisive;
    case DifferenceKind::power:
    case DifferenceKind::load:
      return control_held ? Suspicion::clock : Suspicion::decisive;
    case DifferenceKind::driver:
      return Suspicion::driver;
    case DifferenceKind::clock:
      return Suspicion::clock;
    case DifferenceKind::variable:
      if (!row.after && name.ends_with("_VISIBLE_DEVICES")) return Suspicion::own_variable;
      if (change.aspect.device || name == "LD_PRELOAD") return Suspicion::shared_software;
      return Suspicion::none;
    case DifferenceKind::library:
    case DifferenceKind::package:
      if (row.backend == "builtin") return Suspicion::none;
      return change.aspect.device || !change.aspect.backend.empty() ? Suspicion::remote
                                                                    : Suspicion::none;
    case DifferenceKind::system:
      return Suspicion::remote;
    case DifferenceKind::finding:
      break;
  }
  return Suspicion::none;
}

}  // namespace

std::vector<std::size_t> suspects(const std::vector<AspectChange>& changes, const Comparison& row) {
  std::vector<Suspicion> suspicions;
  std::vector<std::size_t> indices;
  for (const AspectChange& change : changes) {
    suspicions.push_back(suspicion_of(change, row));
    if (suspicions.back() != Suspicion::none) indices.push_back(suspicions.size() - 1);
  }
  std::ranges::stable_sort(indices, std::greater{}, [&](std::size_t at) { return suspicions[at]; });
  return indices;
}

}  // namespace gpuvet::compare
