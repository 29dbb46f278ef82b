#pragma once

#include <optional>
#include <vector>

#include "diagnosis/compare/breakage.h"

// Which of one machine's checks count. With --static or --import, a check cannot show every error.
// Each list of runs has the oldest first.
namespace gpuvet::compare {

// The runs of `side` whose errors still count: the current ones, and then each check with an error
// that no later one looked for.
std::vector<int> answerable_among(const std::vector<Run>& runs, const std::vector<int>& side);

// The latest check of `before` with an error that the checks of `after` left out. Null without any.
const Run* unanswered_check(const std::vector<Run>& runs, const std::vector<int>& before,
                            const std::vector<int>& after);

// The first check with a fault that still stands, against the check before it. What changed later
// cannot be the cause.
std::optional<Breakage> latest_breakage(const std::vector<Run>& runs);

// A fault that stands in `after`, against the last check of `before` that could show it.
std::optional<Breakage> breakage_across(const std::vector<Run>& runs,
                                        const std::vector<int>& before,
                                        const std::vector<int>& after);

// What the last of two checks or more is set against.
const Run& baseline_of_last(const std::vector<Run>& checks);

}  // namespace gpuvet::compare
