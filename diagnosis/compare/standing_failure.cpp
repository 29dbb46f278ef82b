#include "diagnosis/compare/standing_failure.h"

#include <algorithm>
#include <ranges>

#include "catalog/reasons.h"
#include "core/base/lists.h"

namespace gpuvet::compare {
namespace {

// A backend that never started has no device.
bool shares_backend(const RowKey& tried, const RowKey& key) {
  return tried.backend == key.backend && tried.device == key.device &&
         (!key.device_index || !tried.device_index || tried.device_index == key.device_index);
}

bool shares_type(const RowKey& tried, const RowKey& key) {
  return shares_backend(tried, key) && tried.workload == key.workload && tried.dtype == key.dtype;
}

// Only the size is free: nobody chooses a check's, and a bench may shrink its own. Fewer threads or
// a shorter run may not meet the fault.
bool repeats_work(const RowKey& tried, const RowKey& key) {
  return shares_type(tried, key) && tried.variant == key.variant &&
         tried.simulated == key.simulated && tried.threads >= key.threads &&
         (tried.sustained || !key.sustained);
}

template <class Test>
bool verifies_any(const Run& run, Test test) {
  return std::ranges::any_of(
      run.rows, [&](const auto& entry) { return entry.second.verified && test(entry.first); });
}

bool verifies(const Run& run, const RowKey& key) {
  const auto found = run.rows.find(key);
  return found != run.rows.end() && found->second.verified;
}

bool repairs(const Run& later, const RowKey& failed, const Run& failing) {
  if (later.is_check() && !failing.is_check()) return false;
  const auto found = later.rows.find(failed);
  if (found != later.rows.end() && (found->second.verified || found->second.failed))
    return found->second.verified;
  return !later.interrupted &&
         verifies_any(later, [&](const RowKey& tried) { return repeats_work(tried, failed); });
}

Words reason_in(const Run& run, const RowKey& failed, const RowKey& key) {
  const Words& reason = run.rows.at(failed).reason;
  if (failed.shape.empty() || failed.shape == key.shape) return reason;
  return say("compared-row.at-other-shape",
             {{"shape", bench_name_in(failed.shape)}, {"reason", reason}});
}

}  // namespace

const RowKey* failed_in_place_of(const RowKey& key, const Run& run, bool keeps_its_parts) {
  const auto found = run.rows.find(key);
  if (found != run.rows.end() && found->second.failed) return &found->first;
  if (verifies(run, key) || !failure_of(run, key, keeps_its_parts)) return nullptr;
  for (const auto& [tried, row] : run.rows) {
    if (row.failed && shares_type(tried, key)) return &tried;
  }
  return nullptr;
}

bool is_repaired(const RowKey& failed, int at, const std::vector<Run>& runs,
                 std::span<const int> side) {
  return std::any_of(std::ranges::find(side, at) + 1, side.end(),
                     [&](int later) { return repairs(runs[later], failed, runs[at]); });
}

std::optional<Failure> standing_failure(const RowKey& key, const std::vector<Run>& runs,
                                        const LaterRuns& later) {
  bool is_back = false;  // A later run used the library and the device.
  for (const int at : std::views::reverse(later.all)) {
    const Run& run = runs[at];
    if (verifies(run, key)) {
      if (!run.is_check()) break;
    } else if (const RowKey* failed = failed_in_place_of(key, run, later.keep_their_parts)) {
      if (!is_repaired(*failed, at, runs, later.all))
        return Failure{at, reason_in(run, *failed, key)};
    } else if (!is_back && has(later.current, at)) {
      if (auto gone = failure_of(run, key, later.keep_their_parts))
        return Failure{at, *std::move(gone)};
    }
    is_back = is_back ||
              verifies_any(run, [&](const RowKey& tried) { return shares_backend(tried, key); });
  }
  return std::nullopt;
}

int start_of_failure(const RowKey& key, int last, const std::vector<Run>& runs,
                     const LaterRuns& later) {
  int start = last;
  for (const int at : std::views::reverse(later.all)) {
    const Run& run = runs[at];
    if (at >= last) continue;
    if (repairs(run, key, runs[last])) break;
    if (!failure_of(run, key, later.keep_their_parts)) continue;
    // A check and a bench have other names for one fault.
    if (run.command == runs[last].command &&
        !std::ranges::equal(run.errors, runs[last].errors, {}, &RunError::id, &RunError::id))
      break;
    start = at;
  }
  return start;
}

}  // namespace gpuvet::compare
