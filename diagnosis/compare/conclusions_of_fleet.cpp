#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <tuple>

#include "catalog/change_words.h"
#include "core/base/lists.h"
#include "core/base/statistics.h"
#include "diagnosis/compare/check_history.h"
#include "diagnosis/compare/conclusions.h"
#include "diagnosis/compare/fleet.h"
#include "diagnosis/compare/remarks.h"
#include "diagnosis/compare/slowdown.h"

namespace gpuvet::compare {
namespace {

// The machines that fail or are slower for one likeliest cause.
struct Harm {
  std::set<const Member*> members;  // In the fleet's order.
  Slowdown slowdown;                // Of a broken check, it holds only the suspects.
  std::vector<ClearedChange> cleared;
  const Breakage* breakage = nullptr;
  const Member* example = nullptr;  // The one whose values the finding shows.
  bool has_other_values = false;
};

class Harms {
 public:
  explicit Harms(Fleet& fleet) : fleet_(fleet) {}

  void add_breakage(Member& member, const Breakage& breakage) {
    const WeighedChanges weighed = fleet_.weigh_breakage(member);
    const auto named = mark_explanations(member.changes, weighed.suspects);
    const std::string id = breakage.errors.empty() ? "" : breakage.errors.front()->id;
    Harm& harm = harm_of("check " + id, member, named, weighed);
    if (harm.breakage == nullptr) harm.breakage = &breakage;
  }

  void add_row(const JudgedRow& row) {
    Member& member = fleet_.member_of(row.comparison.record);
    const bool fails = !row.comparison.after;
    if (fails && member.breakage) return;
    const WeighedChanges weighed = fleet_.weigh(row);
    const auto named = mark_suspects(member.changes, weighed.suspects);
    Harm& harm = harm_of(fails ? "fails" : "slower", member, named, weighed);
    harm.slowdown.fails = fails;
    harm.slowdown.rows.push_back(&row);
    if (fails && &member != harm.example && row.reason != harm.slowdown.rows.front()->reason)
      harm.has_other_values = true;
  }

  // What broke comes first, and then what has a cause.
  std::vector<Harm> ranked() const {
    std::vector<Harm> all = harms_;
    std::ranges::stable_sort(all, std::greater{}, [](const Harm& one) {
      return std::tuple(one.breakage != nullptr, one.slowdown.fails, !one.slowdown.suspects.empty(),
                        one.members.size());
    });
    return all;
  }

  std::optional<Difference> cause_on(const Member& member) const {
    const auto found = causes_.find(&member);
    return found == causes_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  Harm& harm_of(const std::string& kind, const Member& member, const std::vector<Difference>& named,
                const WeighedChanges& weighed) {
    // A driver that is gone is another cause than a driver that is new.
    const Difference cause = named.empty() ? Difference() : named.front();
    const auto [place, is_new] =
        places_.try_emplace({kind, cause.name, cause.after.has_value()}, harms_.size());
    if (is_new) {
      harms_.push_back(
          {.slowdown = {.suspects = named}, .cleared = weighed.cleared, .example = &member});
    }
    if (!named.empty()) causes_.try_emplace(&member, named.front());
    Harm& harm = harms_[place->second];
    harm.members.insert(&member);
    // The finding names only what all of its machines have in common.
    std::erase_if(harm.slowdown.suspects, [&](const Difference& one) {
      return find_by(named, &Difference::name, one.name) == nullptr;
    });
    for (const Difference& shown : harm.slowdown.suspects) {
      const Difference& own = *find_by(named, &Difference::name, shown.name);
      if (own.before != shown.before || own.after != shown.after) harm.has_other_values = true;
    }
    return harm;
  }

  Fleet& fleet_;
  std::vector<Harm> harms_;
  std::map<std::tuple<std::string, std::string, bool>, std::size_t> places_;
  std::map<const Member*, Difference> causes_;
};

// Without a suspect, what the harmed machines have in common is the best lead.
std::vector<Difference> leads_for(const Harm& harm, const Fleet& fleet) {
  constexpr std::size_t most_leads = 3;
  if (!harm.slowdown.suspects.empty() || harm.members.size() < 2) return {};
  auto leads = fleet.changes_shared_by({harm.members.begin(), harm.members.end()});
  leads.resize(std::min(leads.size(), most_leads));
  return leads;
}

Words where_in_words(const Harm& harm, std::size_t paired) {
  const std::size_t count = harm.members.size();
  if (count == 1) return say("fleet.on-one", {{"name", (*harm.members.begin())->pairing->name}});
  return count == paired ? say("fleet.on-all", {{"count", count}})
                         : say("fleet.on-some", {{"count", count}, {"total", paired}});
}

Claim claim_of_harm(const Harm& harm, const Fleet& fleet, std::size_t paired) {
  constexpr std::size_t most_cleared = 2;
  const Words where = where_in_words(harm, paired);
  Claim claim;
  if (harm.breakage != nullptr) {
    claim = claim_of(*harm.breakage, harm.slowdown.suspects);
    claim.summary = say("check-now-fails.summary-fleet",
                        {{"where", where}, {"error", harm.breakage->first_error()}});
  } else {
    claim = error_for(
        harm.slowdown, Code::slower_than_before,
        say("fleet.where", {{"where", where}, {"what", slowdown_in_words(harm.slowdown)}}));
  }
  Lines lines;
  if (harm.has_other_values && harm.members.size() > 1)
    lines.push_back(say("fleet.example", {{"name", harm.example->pairing->name}}));
  for (const Difference& lead : leads_for(harm, fleet)) {
    lines.push_back(
        say("fleet.shared", {{"name", name_in_words(lead)}, {"change", change_in_words(lead)}}));
  }
  for (std::size_t i = 0; i < std::min(harm.cleared.size(), most_cleared); ++i) {
    const auto& [change, unharmed] = harm.cleared[i];
    lines.push_back(say("fleet.cleared", {{"name", name_in_words(change)},
                                          {"change", change_in_words(change)},
                                          {"count", unharmed}}));
  }
  text::Strings names;
  names.reserve(harm.members.size());
  for (const Member* member : harm.members) names.push_back(member->pairing->name);
  if (names.size() > 1 && names.size() < paired)
    lines.push_back(say("fleet.machines", {{"names", first_names(names)}}));
  // The notice of a simulation stays last.
  const bool has_notice = claim.evidence.back() == say("slowdown.simulated");
  claim.evidence.insert(claim.evidence.end() - (has_notice ? 1 : 0), lines.begin(), lines.end());
  return claim;
}

Words remark_on_harm(const Harm& harm, const Fleet& fleet) {
  if (const auto leads = leads_for(harm, fleet); !leads.empty())
    return say("fleet.shared-remark", {{"name", name_in_words(leads.front())}});
  return harm.breakage != nullptr ? differences_in_brief(harm.slowdown.suspects)
                                  : likely_cause(harm.slowdown);
}

MachineState state_of(const Member& member, bool of_checks) {
  const Pairing& machine = *member.pairing;
  if (!machine.is_paired())
    return machine.after.empty() ? MachineState::missing : MachineState::added;
  std::set<Change> verdicts;
  for (const auto& [key, row] : member.rows) {
    if (!row->comparison.after) return MachineState::broken;
    verdicts.insert(row->comparison.verdict);
  }
  if (member.breakage) return MachineState::broken;
  if (verdicts.contains(Change::slower)) return MachineState::slower;
  if (verdicts.contains(Change::faster)) return MachineState::faster;
  const bool is_sure =
      !verdicts.empty() && !verdicts.contains(Change::inconclusive) && !member.lacks_bench;
  return is_sure || of_checks ? MachineState::same : MachineState::inconclusive;
}

ComparedMachine machine_line(const Member& member, const std::vector<Run>& runs, bool of_checks) {
  const Pairing& machine = *member.pairing;
  const Run& latest = runs[(machine.after.empty() ? machine.before : machine.after).back()];
  ComparedMachine line{.name = machine.name,
                       .id = latest.machine,
                       .state = state_of(member, of_checks),
                       .paired_by = machine.by,
                       .before = machine.before,
                       .after = machine.after,
                       .rows = static_cast<int>(member.rows.size()),
                       .simulated = latest.simulated};
  std::vector<double> changes;
  for (const auto& [key, judged] : member.rows) {
    const Comparison& row = judged->comparison;
    if (row.verdict == Change::slower) ++line.slower_rows;
    if (line.state == MachineState::slower && row.verdict != Change::slower) continue;
    if (line.state == MachineState::faster && row.verdict != Change::faster) continue;
    changes.push_back(row.change);
  }
  if (!changes.empty() && line.state != MachineState::broken) line.change = median(changes);
  return line;
}

// An error of the set-up is over once it is fixed. A row that failed once may fail again.
const Run* latest_with_error(const std::vector<Run>& runs, const Pairing& machine) {
  const std::vector<int>& side = machine.after;
  const std::vector<int> answerable = answerable_among(runs, side);
  for (const int record : std::views::reverse(side)) {
    const Run& run = runs[record];
    if (run.errors.empty()) continue;
    if (has(answerable, record) || std::ranges::any_of(std::views::values(run.rows), &Row::failed))
      return &run;
  }
  return unanswered_check(runs, machine.before, side);
}

text::Strings names_in(const Compared& compared, MachineState state) {
  text::Strings names;
  for (const ComparedMachine& machine : compared.machines) {
    if (machine.state == state) names.push_back(machine.name);
  }
  return names;
}

Words calm_fleet(const Compared& compared, std::size_t paired) {
  if (compared.of_checks) return say("fleet.calm-checks", {{"count", paired}});
  const auto part = [&](MachineState state, const Words& words) {
    const std::size_t count = names_in(compared, state).size();
    return count > 0 ? say("fleet.state", {{"count", count}, {"state", words}}) : Words();
  };
  const Lines states{
      part(MachineState::faster, say("compare-verdict.faster")),
      part(MachineState::same,
           say("compare-verdict.same", {{"percent", with_digits(compared.threshold * 100)}})),
      part(MachineState::inconclusive, say("compare-verdict.inconclusive"))};
  return say("fleet.calm", {{"states", list_of(Joint::all, states)}});
}

// The status that all the later records share; their errors are not this comparison's.
VerdictStatus common_status(const std::vector<Run>& runs, const std::vector<Pairing>& machines) {
  std::set<VerdictStatus> statuses;
  for (const Pairing& machine : machines) {
    statuses.insert(machine.after.empty() ? VerdictStatus::unknown
                                          : runs[machine.after.back()].status);
  }
  const bool stands = statuses.size() == 1 && !statuses.contains(VerdictStatus::broken);
  return stands ? *statuses.begin() : VerdictStatus::unknown;
}

void add_absences(const Compared& compared, Conclusions& result) {
  if (const auto names = names_in(compared, MachineState::missing); !names.empty()) {
    const Words some = first_names(names);
    result.claims.push_back(
        {Code::machine_missing,
         say("machine-missing.summary", {{"count", names.size()}, {"names", some}}),
         {},
         say("machine-missing.fix", {{"count", names.size()}})});
    result.remark = list_of(
        Joint::sentences,
        Lines{result.remark, say("fleet.missing", {{"count", names.size()}, {"names", some}})});
  }
  if (const auto names = names_in(compared, MachineState::added); !names.empty()) {
    result.claims.push_back(
        {Code::machine_new,
         say("machine-new.summary", {{"count", names.size()}, {"names", first_names(names)}}),
         {},
         say("machine-new.fix")});
  }
}

std::optional<Claim> swapped_sides(const std::vector<Run>& runs,
                                   const std::vector<Pairing>& machines, std::size_t paired) {
  std::vector<const Run*> older;
  for (const Pairing& one : machines) {
    if (one.is_paired() && is_out_of_order(runs[one.before.back()], runs[one.after.back()]))
      older.push_back(&runs[one.after.back()]);
  }
  if (2 * older.size() <= paired) return std::nullopt;
  return out_of_order(*older.front());
}

}  // namespace

Conclusions conclusions_of_fleet(const std::vector<Run>& runs, const std::vector<Pairing>& machines,
                                 const JudgedRows& judged, Compared& compared) {
  Fleet fleet(runs, machines, judged, compared.threshold);
  Harms harms(fleet);
  for (Member& member : fleet.members()) {
    if (member.breakage) harms.add_breakage(member, *member.breakage);
  }
  for (const JudgedRow& row : judged.rows) {
    if (row.comparison.verdict == Change::slower) harms.add_row(row);
  }
  std::vector<const Run*> faulty;
  for (const Member& member : fleet.members()) {
    ComparedMachine& line =
        compared.machines.emplace_back(machine_line(member, runs, compared.of_checks));
    line.cause = harms.cause_on(member);
    const Run* run = latest_with_error(runs, *member.pairing);
    if (run == nullptr || line.state == MachineState::broken) continue;
    line.error = run->errors.front().id;
    faulty.push_back(run);
  }
  compared.differences = fleet.differences();
  compared.differences.resize(std::min(compared.differences.size(), most_differences));

  const auto paired =
      static_cast<std::size_t>(std::ranges::count_if(machines, &Pairing::is_paired));
  const std::vector<Harm> ranked = harms.ranked();
  Claims errors;
  errors.reserve(ranked.size());
  for (const Harm& harm : ranked) errors.push_back(claim_of_harm(harm, fleet, paired));
  const bool has_news = compared.of_checks || !judged.rows.empty();
  Conclusions result{.calm = {VerdictStatus::unknown, say("compare-verdict.nothing")}};
  if (has_news) result.calm = {common_status(runs, machines), calm_fleet(compared, paired)};
  if (!ranked.empty()) result.remark = remark_on_harm(ranked.front(), fleet);
  add_capped(result.claims, std::move(errors));
  add_own_errors(faulty, result);
  add_absences(compared, result);
  add(result.claims, swapped_sides(runs, machines, paired));
  add(result.claims, remarks_on(runs, judged, compared));
  return result;
}

}  // namespace gpuvet::compare
