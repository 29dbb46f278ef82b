#include "diagnosis/compare/controls.h"

#include <algorithm>
#include <cmath>

#include "core/base/statistics.h"

namespace gpuvet::compare {
namespace {

using statistics::RoundState;

// What shares a core slows a library and its control differently, by up to this much of it.
constexpr double load_in_ratio = 0.2;

// A small row can lose six times as much to distant cores as the team control, and a copy can gain.
// Half of that is a standard error.
constexpr double distance_in_small_row = 3;

// One row of several runs.
using Rows = std::vector<Row*>;

// A faster control would make every library look slower. So runs with older controls keep only
// their rates.
void drop_older_controls(std::vector<Run>& runs, const std::vector<int>& compared) {
  int newest = 1;
  for (const int at : compared) {
    if (!runs[at].is_check()) newest = std::max(newest, runs[at].control_version);
  }
  for (const int at : compared) {
    Run& run = runs[at];
    run.has_older_controls = run.control_version < newest;
    if (!run.has_older_controls) continue;
    for (auto& [key, row] : run.rows) {
      if (key.device == Device::cpu && row.speed) row.speed->ratio.reset();
    }
  }
}

// Without the team control, nothing shows what the distance between the cores did to a row. The
// more its samples swing, the more that can be.
void set_against_lone_control(const RowKey& key, Row& row) {
  statistics::Speed speed = *row.by_large_control;
  if (key.threads > 1) speed.ratio->luck = std::hypot(speed.ratio->luck, speed.swing / 2);
  row.speed = speed;
}

// The one whose rounds were nearest to the usual state of the machine.
Row& most_typical(const Rows& rows) {
  std::vector<double> apart(rows.size());
  for (const auto figure : {&RoundState::distance, &RoundState::load}) {
    std::vector<double> means;
    for (const Row* row : rows) {
      double sum = 0;
      for (const RoundState& state : row->states) sum += state.*figure;
      means.push_back(sum / static_cast<double>(row->states.size()));
    }
    const double usual = median(means);
    for (std::size_t i = 0; i < rows.size(); ++i) apart[i] += statistics::squared(means[i] - usual);
  }
  return *rows[std::ranges::min_element(apart) - apart.begin()];
}

double least_distance_of(const Row& row) {
  return std::ranges::min(row.states, {}, &RoundState::lasting_distance).lasting_distance;
}

// Each run's ratio becomes what it would be in the states that the typical run met.
void set_against_like_rounds(const RowKey& key, const Rows& rows) {
  for (Row* row : rows) row->speed = row->by_both_controls;
  if (rows.size() < 2) return;
  Row& typical = most_typical(rows);
  std::vector<double> deviations;
  std::vector<double> rounds;
  for (Row* row : rows) {
    if (row == &typical) continue;
    const statistics::Match match = statistics::match_rounds(typical.states, row->states);
    statistics::Speed& speed = *row->speed;
    speed.ratio->centre = typical.speed->ratio->centre + match.shift;
    // All of the distance is doubt, as a library can lose twice as much to it as the team control.
    speed.unmatched = {match.distance, load_in_ratio * match.load,
                       key.threads > 1 ? least_distance_of(*row) - least_distance_of(typical) : 0};
    statistics::narrow_by_match(*speed.ratio, match.deviation, match.rounds);
    deviations.push_back(match.deviation);
    rounds.push_back(match.rounds);
  }
  statistics::narrow_by_match(*typical.speed->ratio, median(deviations), median(rounds));
}

// Their own control does not feel the distance. A run without large rows counts as a usual one.
void doubt_small_rows(const Rows& rows) {
  std::vector<double> distances;
  for (const Row* row : rows) {
    if (row->distance_beside) distances.push_back(*row->distance_beside);
  }
  if (distances.empty()) return;
  const double usual = median(std::move(distances));
  for (Row* row : rows)
    row->speed->unmatched.in_small_row =
        distance_in_small_row * (row->distance_beside.value_or(usual) - usual);
}

// Returns whether they have a large control.
bool set_against_large_controls(const RowKey& key, const Rows& rows) {
  const auto all_have = [&](auto speed) {
    return std::ranges::all_of(rows, [&](const Row* row) { return (row->*speed).has_value(); });
  };
  if (!all_have(&Row::by_large_control)) return false;
  if (!all_have(&Row::by_both_controls)) {
    for (Row* row : rows) set_against_lone_control(key, *row);
    return true;
  }
  std::map<std::string_view, Rows> by_processor;
  for (Row* row : rows) by_processor[row->device_name].push_back(row);
  for (const auto& [processor, alike] : by_processor) set_against_like_rounds(key, alike);
  return true;
}

}  // namespace

void choose_controls(std::vector<Run>& runs, const std::vector<int>& compared) {
  drop_older_controls(runs, compared);
  std::map<RowKey, Rows> of_benches;
  std::map<RowKey, Rows> of_checks;
  for (const int at : compared) {
    for (auto& [key, row] : runs[at].rows) {
      if (row.speed && row.speed->ratio)
        (runs[at].is_check() ? of_checks : of_benches)[key].push_back(&row);
    }
  }
  for (const auto& [key, rows] : of_benches) {
    doubt_small_rows(rows);
    if (!set_against_large_controls(key, rows)) continue;
    for (Row* row : of_checks[key]) row->speed->ratio.reset();  // It is to another control.
  }
}

}  // namespace gpuvet::compare
