#include "diagnosis/compare/standing_failure.h"

#include <ranges>

#include "core/base/lists.h"

namespace gpuvet::compare {
namespace {

// How near a run's verified rows come to one: on its backend and device, or its work at any size.
enum class Nearness { none, backend, work };

Nearness nearness_in(const Run& run, const RowKey& key) {
  Nearness nearest = Nearness::none;
  for (const auto& [other, row] : run.rows) {
    if (!row.verified || other.backend != key.backend || other.device_index != key.device_index)
      continue;
    if (other.workload == key.workload && other.dtype == key.dtype) return Nearness::work;
    nearest = Nearness::backend;
  }
  return nearest;
}

}  // namespace

std::optional<Failure> standing_failure(const RowKey& key, const std::vector<Run>& runs,
                                        const LaterRuns& later) {
  bool is_checked = false;
  bool is_there = false;
  for (const int at : std::views::reverse(later.all)) {
    const Run& run = runs[at];
    const auto found = run.rows.find(key);
    const Row* row = found == run.rows.end() ? nullptr : &found->second;
    const bool verifies = row != nullptr && row->verified;
    if (verifies && !run.is_check()) break;
    if (row != nullptr && row->failed && !(is_checked && run.is_check()))
      return Failure{at, row->reason};
    // What an older run lacked may be back.
    if (!verifies && !is_there && has(later.current, at)) {
      if (auto why = failure_of(run, key, later.keep_their_parts))
        return Failure{at, *std::move(why)};
    }
    const Nearness nearness = nearness_in(run, key);
    // Nobody chooses a check's shapes, and a bench may shrink its own.
    const bool clears = verifies || (nearness == Nearness::work && !run.interrupted);
    if (clears && !run.is_check()) break;
    is_checked = is_checked || clears;
    is_there = is_there || nearness != Nearness::none;
  }
  return std::nullopt;
}

}  // namespace gpuvet::compare
