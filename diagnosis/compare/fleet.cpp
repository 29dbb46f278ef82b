#include "diagnosis/compare/fleet.h"

#include <algorithm>
#include <set>

#include "core/base/lists.h"
#include "diagnosis/compare/check_history.h"
#include "diagnosis/compare/suspects.h"

namespace gpuvet::compare {
namespace {

// One machine that is fine may be luck.
constexpr int fewest_witnesses = 2;

// A bench says more of the libraries and the GPU's state than a check.
const Run& fullest_of(const std::vector<Run>& runs, const std::vector<int>& side) {
  const Run* bench = latest_of(runs, side, "bench");
  return bench != nullptr ? *bench : runs[side.back()];
}

}  // namespace

Fleet::Fleet(const std::vector<Run>& runs, const std::vector<Pairing>& machines,
             const JudgedRows& judged, double threshold)
    : runs_(runs), threshold_(threshold), places_(runs.size()) {
  for (const Pairing& machine : machines) {
    for (const int record : machine.after) places_[record] = members_.size();
    members_.push_back({&machine});
  }
  for (const JudgedRow& row : judged.rows) {
    Member& member = member_of(row.comparison.record);
    member.rows.emplace(row.key, &row);
    if (row.comparison.verdict == Change::slower) member.is_harmed = true;
  }
  for (Member& member : members_) {
    if (member.pairing->is_paired()) add_changes(member);
  }
}

void Fleet::add_changes_between(const Run& before, const Run& after, Member& member) const {
  std::set<std::pair<DifferenceKind, std::string>> known;
  for (const AspectChange& one : member.changes)
    known.emplace(one.difference.kind, one.difference.name);
  for (AspectChange& one : changes_between(before.aspects, after.aspects)) {
    one.difference.record = static_cast<int>(&after - runs_.data());
    if (!known.contains({one.difference.kind, one.difference.name}))
      member.changes.push_back(std::move(one));
  }
}

void Fleet::add_changes(Member& member) {
  const Pairing& machine = *member.pairing;
  member.was_checked = latest_of(runs_, machine.before, "check") != nullptr &&
                       latest_of(runs_, machine.after, "check") != nullptr;
  member.breakage = breakage_across(runs_, machine.before, machine.after);
  if (member.breakage) {
    member.is_harmed = true;
    add_changes_between(*member.breakage->before, *member.breakage->after, member);
  }
  const Run& fullest = fullest_of(runs_, machine.after);
  const Run& fullest_before = fullest_of(runs_, machine.before);
  member.lacks_bench = fullest.is_check() && !fullest_before.is_check();
  if (!member.breakage || !fullest.is_check()) add_changes_between(fullest_before, fullest, member);
  for (const AspectChange& change : member.changes) {
    const Difference& one = change.difference;
    const auto [id, is_new] = ids_.try_emplace({one.kind, one.name, one.after}, takers_.size());
    if (is_new) takers_.emplace_back();
    takers_[id->second].push_back(&member);
    member.change_ids.push_back(id->second);
  }
}

Fleet::Fates Fleet::fates_of(std::size_t change_id, const Fate& fate) const {
  Fates fates;
  for (const Member* taker : takers_[change_id]) {
    if (const auto harmed = fate(*taker)) ++(*harmed ? fates.harmed : fates.unharmed);
  }
  return fates;
}

// A change is cleared where it spared most of its takers, and goes last where it spared many.
WeighedChanges Fleet::weigh(const Member& member, const std::vector<std::size_t>& ranked,
                            const Question& question, const Fate& fate) {
  auto& known = known_fates_[question];
  WeighedChanges weighed;
  std::vector<std::size_t> doubtful;
  for (const std::size_t at : ranked) {
    const auto [entry, is_new] = known.try_emplace(member.change_ids[at]);
    if (is_new) entry->second = fates_of(entry->first, fate);
    const auto [harmed, unharmed] = entry->second;
    if (unharmed < fewest_witnesses || 4 * unharmed <= harmed) {
      weighed.suspects.push_back(at);
    } else if (unharmed > 2 * harmed) {
      weighed.cleared.push_back({member.changes[at].difference, unharmed});
    } else {
      doubtful.push_back(at);
    }
  }
  append(weighed.suspects, std::move(doubtful));
  // Only harmed machines show a symptom, so it must not pass a cause that spared some.
  std::ranges::stable_partition(
      weighed.suspects, [&](std::size_t at) { return !is_symptom(member.changes[at].difference); });
  return weighed;
}

WeighedChanges Fleet::weigh(const JudgedRow& slower) {
  const auto hardware_of = [&](const JudgedRow& row) -> const std::string& {
    return runs_[row.baseline].rows.at(row.key).device_name;
  };
  const auto fate = [&](const Member& other) -> std::optional<bool> {
    const auto found = other.rows.find(slower.key);
    if (found == other.rows.end() || hardware_of(*found->second) != hardware_of(slower))
      return std::nullopt;
    const Comparison& row = found->second->comparison;
    if (row.verdict == Change::slower) return true;
    return row.change > -threshold_ ? std::optional(false) : std::nullopt;
  };
  const Member& member = member_of(slower.comparison.record);
  return weigh(member, suspects(member.changes, slower.comparison),
               {slower.key, hardware_of(slower)}, fate);
}

WeighedChanges Fleet::weigh_breakage(const Member& member) {
  const auto hardware_of = [&](const Member& one) -> const std::string& {
    return runs_[one.pairing->before.back()].gpu;
  };
  const auto fate = [&](const Member& other) -> std::optional<bool> {
    if (!other.was_checked || hardware_of(other) != hardware_of(member)) return std::nullopt;
    return other.breakage.has_value();
  };
  return weigh(member, explanations(member.changes, member.breakage.value()),
               {std::nullopt, hardware_of(member)}, fate);
}

std::vector<Difference> Fleet::changes_shared_by(const std::vector<const Member*>& harmed) const {
  const Member& first = *harmed.front();
  std::vector<Difference> shared;
  for (std::size_t at = 0; at < first.changes.size(); ++at) {
    const AspectChange& change = first.changes[at];
    const std::size_t id = first.change_ids[at];
    if (change.improved || change.difference.kind == DifferenceKind::finding) continue;
    const Fates fates = fates_of(id, [](const Member& one) { return one.is_harmed; });
    const auto took_it = [&](const Member* one) { return has(one->change_ids, id); };
    if (4 * fates.unharmed <= fates.harmed && std::ranges::all_of(harmed, took_it))
      shared.push_back(change.difference);
  }
  return shared;
}

std::vector<Difference> Fleet::differences() const {
  std::vector<Difference> all;
  std::map<std::pair<std::size_t, std::optional<std::string>>, std::size_t> places;
  for (const Member& member : members_) {
    for (std::size_t at = 0; at < member.changes.size(); ++at) {
      const Difference& one = member.changes[at].difference;
      const auto [place, is_new] =
          places.try_emplace({member.change_ids[at], one.before}, all.size());
      if (is_new) all.push_back(one);
      Difference& merged = all[place->second];
      merged.suspected = merged.suspected || one.suspected;
      ++merged.machines;
      if (member.is_harmed) ++merged.harmed;
    }
  }
  std::ranges::stable_sort(all, std::greater{}, [](const Difference& one) {
    return std::tuple(one.suspected, one.is_framework, one.machines);
  });
  return all;
}

}  // namespace gpuvet::compare
