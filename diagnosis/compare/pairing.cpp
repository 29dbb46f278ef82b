#include "diagnosis/compare/pairing.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <set>
#include <span>
#include <utility>

#include "core/base/lists.h"

namespace gpuvet::compare {
namespace {

// What tells each file from the others of its side: "node7" of before/node7.json and of
// before/node7/bench.json.
text::Strings labels_of(std::span<const Run> side) {
  std::vector<text::Strings> paths;
  paths.reserve(side.size());
  for (const Run& run : side) paths.push_back(text::split(run.file, "/\\"));
  const auto all_share = [&](auto part_of) {
    return std::ranges::all_of(paths, [&](const text::Strings& path) {
      return path.size() > 1 && part_of(path) == part_of(paths.front());
    });
  };
  while (!paths.empty() && all_share([](const text::Strings& path) { return path.front(); })) {
    for (text::Strings& path : paths) path.erase(path.begin());
  }
  const bool by_folder = all_share([](const text::Strings& path) { return path.back(); });
  text::Strings labels;
  for (text::Strings& path : paths) {
    if (by_folder) {
      path.pop_back();
    } else if (const auto dot = path.back().rfind('.'); dot != std::string::npos && dot > 0) {
      path.back().erase(dot);
    }
    labels.push_back(text::join(path, "/"));
  }
  return labels;
}

class Matcher {
 public:
  Matcher(const std::vector<Run>& runs, int first_after)
      : runs_(runs),
        labels_(labels_of(std::span(runs).first(first_after))),
        before_(machines_among(0, first_after)),
        after_(machines_among(first_after, static_cast<int>(runs.size()))) {
    append(labels_, labels_of(std::span(runs).subspan(first_after)));
  }

  std::vector<Pairing> pairings() {
    const bool is_one_each = before_.size() == 1 && after_.size() == 1;
    match(PairedBy::id, [&](int at) {
      return runs_[at].machine.empty() ? "" : runs_[at].machine + "\n" + runs_[at].cpu;
    });
    match(PairedBy::id, [&](int at) { return runs_[at].machine; });
    match(PairedBy::host_name, [&](int at) { return runs_[at].host; });
    match(PairedBy::file_name, [&](int at) { return labels_[at]; });
    if (is_one_each) match(PairedBy::position, [](int) { return std::string("alone"); });
    for (const Side& side : before_) add({.before = side});
    for (const Side& side : after_) add({.after = side});
    return std::move(pairings_);
  }

 private:
  using Side = std::vector<int>;

  std::vector<Side> machines_among(int first, int end) const {
    std::vector<Side> machines;
    std::map<std::pair<std::string_view, std::string_view>, std::size_t> places;
    for (int at = first; at < end; ++at) {
      const Run& run = runs_[at];
      const std::string& host_or_file = run.host.empty() ? run.file : run.host;
      const auto [place, is_new] = places.try_emplace(
          {run.machine.empty() ? host_or_file : run.machine, run.cpu}, machines.size());
      if (is_new) machines.emplace_back();
      machines[place->second].push_back(at);
    }
    for (Side& side : machines)
      std::ranges::stable_sort(side, {}, [&](int at) { return runs_[at].created; });
    return machines;
  }

  // A name is weak evidence, so the hardware has to agree with it.
  static bool may_be_one(const Run& before, const Run& after, PairedBy by) {
    if (by == PairedBy::id || by == PairedBy::position) return true;
    return before.cpu == after.cpu &&
           (before.gpu.empty() || after.gpu.empty() || before.gpu == after.gpu);
  }

  // Pairs the machines that are alone with their key on both sides.
  template <class KeyOf>
  void match(PairedBy by, KeyOf key_of) {
    std::map<std::string, std::pair<std::vector<Side*>, std::vector<Side*>>> holders;
    for (Side& side : before_) holders[key_of(side.back())].first.push_back(&side);
    for (Side& side : after_) holders[key_of(side.back())].second.push_back(&side);
    holders.erase("");
    // Such as a host name that a whole fleet shares.
    for (const Pairing& earlier : pairings_) {
      for (const Side* side : {&earlier.before, &earlier.after}) {
        if (!side->empty()) holders.erase(key_of(side->back()));
      }
    }
    for (const auto& [key, sides] : holders) {
      if (sides.first.size() != 1 || sides.second.size() != 1) continue;
      Side& before = *sides.first.front();
      Side& after = *sides.second.front();
      if (!may_be_one(runs_[before.back()], runs_[after.back()], by)) continue;
      add_pair({.before = std::exchange(before, {}), .after = std::exchange(after, {}), .by = by});
    }
    for (auto* machines : {&before_, &after_}) std::erase(*machines, Side{});
  }

  // Clones and the ranks of a job share an id. They run at the same time, and keep their files.
  void add_pair(Pairing pairing) {
    std::set<std::string_view> times;
    std::map<std::string_view, Pairing> by_label;
    for (const int at : pairing.before) {
      times.insert(runs_[at].created);
      by_label[labels_[at]].before.push_back(at);
    }
    std::size_t recurring = 0;
    for (const int at : pairing.after) {
      Pairing& clone = by_label[labels_[at]];
      clone.after.push_back(at);
      if (clone.before.empty()) continue;
      clone.by = PairedBy::file_name;
      ++recurring;
    }
    const std::size_t count = pairing.before.size();
    if (2 * times.size() > count || 2 * recurring <= count) {
      add(std::move(pairing));
      return;
    }
    for (auto& [label, clone] : by_label) add(std::move(clone));
  }

  void add(Pairing pairing) {
    pairing.name = labels_[(pairing.after.empty() ? pairing.before : pairing.after).back()];
    pairings_.push_back(std::move(pairing));
  }

  const std::vector<Run>& runs_;
  text::Strings labels_;
  std::vector<Side> before_;  // Those that are not paired yet.
  std::vector<Side> after_;
  std::vector<Pairing> pairings_;
};

}  // namespace

std::vector<Pairing> pair_machines(const std::vector<Run>& runs, int first_after) {
  std::vector<Pairing> pairings = Matcher(runs, first_after).pairings();
  // The shorter name first, so that node2 comes before node10.
  std::ranges::stable_sort(pairings, {}, [](const Pairing& one) {
    return std::pair(one.name.size(), std::string_view(one.name));
  });
  return pairings;
}

const Run* latest_of(const std::vector<Run>& runs, const std::vector<int>& side,
                     std::string_view command) {
  for (const int at : std::views::reverse(side)) {
    if (runs[at].command == command) return &runs[at];
  }
  return nullptr;
}

std::vector<int> current_among(const std::vector<Run>& runs, const std::vector<int>& side) {
  std::vector<int> current;
  for (const int at : std::views::reverse(side)) {
    const Run* later = latest_of(runs, current, runs[at].command);
    if (later == nullptr || later->interrupted) current.push_back(at);
  }
  return current;
}

std::vector<int> indices_of(const std::vector<Run>& runs) {
  std::vector<int> indices(runs.size());
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace gpuvet::compare
