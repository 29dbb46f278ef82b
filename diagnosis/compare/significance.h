#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/record/comparison.h"
#include "diagnosis/compare/run_speed.h"

// Tells a change of speed from noise; docs/compare.md has the method.
namespace gpuvet::statistics {

// The share of comparisons of unchanged machines that may call any row changed.
inline constexpr double false_alarm_share = 0.02;

// The chance that Student's t lies further from zero than `t`, on either side.
double t_tail(double t, int freedom);
// Benjamini and Hochberg's level: the tests whose chance is at most this count as findings.
double corrected_level(std::vector<double> chances);

// The speed of one row in one or more runs.
struct Group {
  struct Measure {
    double centre = 0;
    double rounds_variance = 0;  // Of one run's centre.
    double luck_variance = 0;
    double lag_variance = 0;
    double freedom = 0;
  };
  int runs = 0;
  bool has_rounds = false;
  Measure rate;
  std::optional<Measure> ratio;
  double likeness = 0;
  Unmatched unmatched;
};

Group group_of(std::span<const Speed* const> runs);

// The noise between runs, as many runs show it. It gradually replaces what rounds suggest.
struct Scatter {
  double rate = 0;
  double ratio = 0;
  double freedom = 0;
};

Scatter scatter_among(std::span<const Speed* const> peers);
// From each run to the next, so that a step does not count. The one at `step` is left out.
Scatter scatter_along(std::span<const Speed* const> series, std::size_t step);

struct Shift {
  double size = 0;
  double error = 0;
  double usual_error = 0;  // Without the margin that `error` has for rare luck.
  int freedom = 1;
};

struct Contrast {
  Shift rate;
  std::optional<Shift> ratio;
  bool follows_control = false;  // So closely that the ratio alone can show a change.
  int tries = 1;                 // How many contrasts this one was picked from.
  double distance = 0;  // How much of either shift the distance between the cores may explain.
  // From clock_beside_load. With it, the rest of a change of rate counts as passing load.
  std::optional<double> clock;

  // That noise alone gives one as large.
  double chance() const;
};

Contrast contrast(const Group& before, const Group& after, const Scatter& scatter = {});

// The change of the cores' clock, where the slower run reached the usual rate of the faster one.
std::optional<double> clock_beside_load(const Speed& before, const Speed& after);

// One row of one machine, before and after a change.
struct Paired {
  Group before;
  Group after;
  Scatter scatter;  // Among its own runs.
};

struct FleetContrasts {
  std::vector<Contrast> each;
  Contrast common;  // The median machine's change.
};

// The machines' changes show the noise between runs, even where half of them are real.
FleetContrasts contrasts_in_fleet(std::span<const Paired> machines);

struct Judgement {
  Change verdict = Change::inconclusive;
  Moved moved = Moved::neither;
  bool by_ratio = false;  // Noise or load moved the rate, so the ratio gives the size too.
  ChangeRange range;
  std::optional<ChangeRange> ratio_range;
};

// `level` is the corrected level of all the contrasts that are judged together.
Change verdict_on(const Contrast& contrast, double threshold, double level);
Judgement judge(const Contrast& contrast, double threshold, double level);

}  // namespace gpuvet::statistics
