#include "diagnosis/compare/check_history.h"

#include <algorithm>
#include <ranges>

#include "core/base/lists.h"
#include "diagnosis/compare/pairing.h"

namespace gpuvet::compare {
namespace {

using Checks = std::vector<const Run*>;  // The latest first.

// A check that no later one replaces.
struct OpenCheck {
  const Run* run = nullptr;
  std::vector<const RunError*> errors;  // Those that no later one looked for.
  bool is_latest = false;
};

Checks checks_among(const std::vector<Run>& runs, const std::vector<int>& side) {
  Checks checks;
  for (const int at : std::views::reverse(side)) {
    if (runs[at].is_check()) checks.push_back(&runs[at]);
  }
  return checks;
}

bool runs_as_much(const Run& check, const Run& other) {
  return !check.only_read_files || other.only_read_files;
}

bool has_framework_of(const Run& check, const RunError& error) {
  const auto was_checked = [&](const std::string& name) { return check.frameworks.contains(name); };
  return error.stops.empty() || std::ranges::any_of(error.stops, was_checked);
}

// A framework that a whole check lacks was removed, and its errors with it.
bool looks_again(const Run& later, const Run& check, const RunError& error) {
  const bool would_find_it = !later.chose_frameworks && !error.needs_name;
  return runs_as_much(later, check) && (would_find_it || has_framework_of(later, error));
}

// Between two whole checks, a framework that is new and fails is a regression too.
bool looked_for(const Run& earlier, const Run& check, const RunError& error) {
  return (!earlier.chose_frameworks && !check.chose_frameworks) || has_framework_of(earlier, error);
}

bool could_show(const Run& earlier, const OpenCheck& open) {
  const auto was_sought = [&](const RunError* one) { return looked_for(earlier, *open.run, *one); };
  return runs_as_much(earlier, *open.run) &&
         (open.errors.empty() || std::ranges::any_of(open.errors, was_sought));
}

std::vector<OpenCheck> open_among(const Checks& checks) {
  std::vector<OpenCheck> all;
  for (auto at = checks.begin(); at != checks.end(); ++at) {
    const Run& check = **at;
    const auto no_later = [&](auto test) { return std::none_of(checks.begin(), at, test); };
    OpenCheck open{.run = &check, .is_latest = at == checks.begin()};
    for (const RunError& error : check.errors) {
      if (no_later([&](const Run* later) { return looks_again(*later, check, error); }))
        open.errors.push_back(&error);
    }
    // Without an error, it may still have lost the GPU.
    if (!open.errors.empty() ||
        no_later([&](const Run* later) { return runs_as_much(*later, check); }))
      all.push_back(std::move(open));
  }
  return all;
}

// The latest check is set against any other if none is better, as the second of a pair is.
Checks baselines_for(const OpenCheck& open, const Checks& earlier) {
  Checks telling = earlier;
  std::erase_if(telling, [&](const Run* check) { return !could_show(*check, open); });
  return telling.empty() && open.is_latest ? earlier : telling;
}

std::optional<Breakage> open_breakage(const Run& baseline, const OpenCheck& open) {
  auto breakage = breakage_between(baseline, *open.run);
  if (!breakage || breakage->errors.empty()) return breakage;
  std::erase_if(breakage->errors, [&](const RunError* error) {
    return !has(open.errors, error) ||
           (!open.is_latest && !looked_for(baseline, *open.run, *error));
  });
  return breakage->errors.empty() ? std::nullopt : breakage;
}

Checks earlier_than(const OpenCheck& open, const Checks& checks) {
  return {std::ranges::find(checks, open.run) + 1, checks.end()};
}

}  // namespace

std::vector<int> answerable_among(const std::vector<Run>& runs, const std::vector<int>& side) {
  std::vector<int> indices = current_among(runs, side);
  for (const OpenCheck& open : open_among(checks_among(runs, side))) {
    if (!open.errors.empty()) add_once(indices, static_cast<int>(open.run - runs.data()));
  }
  return indices;
}

const Run* unanswered_check(const std::vector<Run>& runs, const std::vector<int>& before,
                            const std::vector<int>& after) {
  Checks checks = checks_among(runs, after);
  if (checks.empty()) return nullptr;
  const Checks earlier = checks_among(runs, before);
  append(checks, earlier);
  for (const OpenCheck& open : open_among(checks)) {
    if (!open.errors.empty() && has(earlier, open.run)) return open.run;
  }
  return nullptr;
}

std::optional<Breakage> latest_breakage(const std::vector<Run>& runs) {
  const Checks checks = checks_among(runs, indices_of(runs));
  for (const OpenCheck& open : open_among(checks)) {
    const Run* first = open.run;
    for (const Run* baseline : baselines_for(open, earlier_than(open, checks))) {
      if (auto breakage = open_breakage(*baseline, open)) {
        breakage->after = first;
        return breakage;
      }
      if (baseline->status == open.run->status) first = baseline;
    }
  }
  return std::nullopt;
}

std::optional<Breakage> breakage_across(const std::vector<Run>& runs,
                                        const std::vector<int>& before,
                                        const std::vector<int>& after) {
  for (const OpenCheck& open : open_among(checks_among(runs, after))) {
    const Checks baselines = baselines_for(open, checks_among(runs, before));
    if (baselines.empty()) continue;
    if (auto breakage = open_breakage(*baselines.front(), open)) return breakage;
  }
  return std::nullopt;
}

const Run& baseline_of_last(const std::vector<Run>& checks) {
  const Checks all = checks_among(checks, indices_of(checks));
  const OpenCheck last = open_among({all.front()}).front();
  return *baselines_for(last, earlier_than(last, all)).front();
}

}  // namespace gpuvet::compare
