#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/facts/measurement.h"

// Sets the rounds of two runs against each other where they met the same machine. Libraries and
// controls differ in what slows them, so their ratio is only steady within one state of it.
namespace gpuvet::statistics {

// All are logarithms.
struct RoundState {
  double ratio = 0;     // The row's speed over its control's.
  double distance = 0;  // The team control's time over the large one's: distant cores raise it.
  double load = 0;      // The controls' time over the clock's: whatever shares a core raises it.
  // The medians of the rounds around it.
  double lasting_distance = 0;
  double lasting_load = 0;
};

// Of the rounds that have every control, or an even sample of very many. The row's control is the
// team control to the power of `team_share`, times the large one to the power of the rest.
std::vector<RoundState> round_states(const Measurement& measured, double team_share);

// The mean distance that the large rows among `all` met on as many threads, during the rounds of
// `row`. Nothing for a row on one thread.
std::optional<double> distance_beside(const Measurement& row, std::span<const Measurement> all);

struct Match {
  double shift = 0;      // Of the ratio.
  double deviation = 0;  // Of one round's ratio, among rounds in one state.
  double rounds = 0;     // As many of equal weight on each side would show as much.
  // What is left between the rounds that were matched.
  double distance = 0;
  double load = 0;
};

// From `first` to `second`. Neither is empty.
Match match_rounds(std::span<const RoundState> first, std::span<const RoundState> second);

}  // namespace gpuvet::statistics
