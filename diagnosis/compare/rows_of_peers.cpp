#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "diagnosis/compare/candidate.h"

namespace gpuvet::compare {
namespace {

using statistics::Group;
using statistics::Speed;
using Speeds = std::span<const Speed* const>;

// The run whose rate is the median one.
int typical_run(const Column& column, double centre) {
  const auto nearest = std::ranges::min_element(
      column.speeds, {}, [&](const Speed* speed) { return std::abs(speed->rate.centre - centre); });
  return column.runs[nearest - column.speeds.begin()];
}

void add_peers(const RowKey& key, const Column& peers, std::vector<Candidate>& candidates,
               Levels& levels) {
  const Speeds speeds = peers.speeds;
  const Group all = statistics::group_of(speeds);
  const auto scatter = statistics::scatter_among(speeds);
  const int typical = typical_run(peers, all.rate.centre);
  levels.add(peers, all.rate.centre);
  for (std::size_t i = 0; i < speeds.size(); ++i) {
    const Group one = statistics::group_of(speeds.subspan(i, 1));
    candidates.push_back({&key, peers.runs[i], typical, all.rate.centre,
                          all.has_rounds && one.has_rounds, contrast(all, one, scatter)});
  }
}

void add_failures(const RowKey& key, const Column& column, const std::vector<Run>& runs,
                  JudgedRows& result) {
  if (column.runs.size() == runs.size()) return;
  const bool is_usual = 2 * column.runs.size() > runs.size();
  const double centre = statistics::group_of(column.speeds).rate.centre;
  const int typical = typical_run(column, centre);
  for (int index = 0; index < std::ssize(runs); ++index) {
    if (std::ranges::binary_search(column.runs, index)) continue;
    const bool expected = is_usual && runs[index].cpu == runs[typical].cpu;
    if (!expected && !runs[index].rows.contains(key)) continue;
    if (auto why = failure_of(runs[index], key, expected))
      result.rows.push_back(failed_row(key, index, typical, centre, std::move(*why)));
  }
}

// `peers` are the candidates of one row on one kind of hardware.
void list_outliers(std::span<const Candidate> peers, double threshold, double level,
                   JudgedRows& result) {
  bool any = false;
  for (const Candidate& peer : peers) {
    const Change verdict = verdict_on(peer.contrast, threshold, level);
    if (verdict != Change::slower && verdict != Change::faster) continue;
    result.rows.push_back(judged_row(peer, threshold, level));
    any = true;
  }
  if (any) return;
  const auto slowest = std::ranges::min_element(
      peers, {}, [](const Candidate& peer) { return peer.contrast.rate.size; });
  result.rows.push_back(judged_row(*slowest, threshold, level));
}

}  // namespace

JudgedRows judge_peers(const std::vector<Run>& runs, double threshold) {
  constexpr std::size_t fewest_peers = 3;
  JudgedRows result;
  Levels levels(runs.size());
  std::vector<Candidate> candidates;
  std::vector<std::size_t> group_sizes;
  const auto columns = columns_of(runs);
  for (const auto& [key, column] : columns) {
    std::map<std::string_view, Column> by_hardware;
    for (std::size_t i = 0; i < column.runs.size(); ++i) {
      const int index = column.runs[i];
      by_hardware[runs[index].rows.at(key).device_name].add(index, *column.speeds[i]);
    }
    for (const auto& [hardware, all] : by_hardware) {
      const Column benches = without_checks(all, runs);
      const Column& peers = benches.runs.size() >= fewest_peers ? benches : all;
      if (peers.runs.size() >= fewest_peers) {
        add_peers(key, peers, candidates, levels);
        group_sizes.push_back(peers.runs.size());
        continue;
      }
      text::Strings files;
      for (const int index : peers.runs) files.push_back(runs[index].file);
      result.uncompared.push_back(
          {key.backend, title_of(key),
           say("compared-row.few-peers", {{"hardware", hardware},
                                          {"files", list_of(Joint::all, files)},
                                          {"count", fewest_peers}})});
    }
    add_failures(key, column, runs, result);
  }
  const double level = level_of(candidates);
  std::span<const Candidate> rest = candidates;
  for (const std::size_t size : group_sizes) {
    list_outliers(rest.first(size), threshold, level, result);
    rest = rest.subspan(size);
  }
  list_failing_everywhere(runs, columns, result);
  result.levels = levels.shares();
  return result;
}

}  // namespace gpuvet::compare
