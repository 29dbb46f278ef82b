#include "diagnosis/compare/conclusions.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>

#include "catalog/change_words.h"
#include "core/base/lists.h"
#include "diagnosis/compare/check_history.h"
#include "diagnosis/compare/remarks.h"
#include "diagnosis/compare/slowdown.h"
#include "diagnosis/compare/suspects.h"

namespace gpuvet::compare {
namespace {

// The changes that led to each record, worked out as they are asked for.
class ChangeLog {
 public:
  explicit ChangeLog(const std::vector<Run>& runs) : runs_(runs) {}

  // The first baseline that a record is set against stays its baseline.
  std::vector<AspectChange>& leading_to(int record, int baseline) {
    const auto [entry, is_new] = changes_.try_emplace(record);
    if (is_new) entry->second = changes_between(runs_[baseline].aspects, runs_[record].aspects);
    return entry->second;
  }

  // Where there are too many, suspects and later records win.
  std::vector<Difference> differences() const {
    std::vector<Difference> all;
    for (const auto& [record, changes] : std::views::reverse(changes_)) {
      for (const AspectChange& change : changes) {
        if (all.size() >= most_differences && !change.difference.suspected) continue;
        all.emplace_back(change.difference).record = record;
      }
    }
    std::ranges::stable_sort(all, {}, &Difference::record);
    return all;
  }

 private:
  const std::vector<Run>& runs_;
  std::map<int, std::vector<AspectChange>> changes_;
};

std::vector<Slowdown> slowdowns_in(const std::vector<JudgedRow>& rows, ChangeLog& log) {
  std::vector<Slowdown> slowdowns;
  std::map<std::tuple<int, bool, std::size_t>, std::size_t> places;
  for (const JudgedRow& judged : rows) {
    const Comparison& row = judged.comparison;
    if (row.verdict != Change::slower) continue;
    auto& changes = log.leading_to(row.record, judged.baseline);
    const auto ranked = suspects(changes, row);
    const std::size_t likeliest = ranked.empty() ? changes.size() : ranked.front();
    const auto [place, is_new] =
        places.try_emplace({row.record, !row.after, likeliest}, slowdowns.size());
    if (is_new) slowdowns.push_back({row.record, !row.after, {}, mark_suspects(changes, ranked)});
    slowdowns[place->second].rows.push_back(&judged);
  }
  return slowdowns;
}

Words summary_of(const Slowdown& slowdown, CompareMode mode, const std::string& file) {
  const Words what = slowdown_in_words(slowdown);
  if (mode == CompareMode::outliers)
    return slowdown.fails ? say("slowdown.unlike-peers", {{"file", file}, {"what", what}})
                          : say("slowdown.than-peers", {{"file", file}, {"what", what}});
  if (mode == CompareMode::trend) return say("slowdown.since", {{"file", file}, {"what", what}});
  return slowdown.fails ? say("slowdown.now", {{"what", what}}) : what;
}

Claim dip_in(const Slowdown& dip, const std::string& file) {
  return {Code::slow_record,
          say("slow-record.summary", {{"file", file}, {"what", slowdown_in_words(dip)}}),
          evidence_for(dip), say("slow-record.fix")};
}

Words calm_summary(const JudgedRows& judged, const Compared& compared) {
  if (judged.rows.empty()) return say("compare-verdict.nothing");
  const auto part = [&](std::size_t count, const Words& state) {
    return count > 0 ? say("compare-verdict.rows", {{"count", count}, {"state", state}}) : Words();
  };
  const Words same =
      say("compare-verdict.same", {{"percent", with_digits(compared.threshold * 100)}});
  const auto loaded = static_cast<std::size_t>(
      std::ranges::count_if(judged.rows, &JudgedRow::is_same_but_for_load));
  const Words rows =
      list_of(Joint::all,
              Lines{part(judged.count(Change::faster), say("compare-verdict.faster")),
                    part(judged.count(Change::same) - loaded, same),
                    part(loaded, say("compare-verdict.but-for-load", {{"same", same}})),
                    part(judged.count(Change::inconclusive), say("compare-verdict.inconclusive"))});
  return compared.mode == CompareMode::outliers ? say("compare-verdict.no-record", {{"rows", rows}})
                                                : say("compare-verdict.no-row", {{"rows", rows}});
}

Conclusion calm_verdict(const std::vector<Run>& runs, const JudgedRows& judged,
                        const Compared& compared) {
  const Run& latest = runs.back();
  // The latest record's status stands, but its errors are not this one's.
  const bool stands =
      (compared.of_checks || !judged.rows.empty()) && latest.status != VerdictStatus::broken;
  return {stands ? latest.status : VerdictStatus::unknown,
          compared.of_checks ? unbroken_summary(baseline_of_last(runs), latest)
                             : calm_summary(judged, compared)};
}

// The judged runs that have an error, where nothing of theirs is found to have broken.
std::vector<const Run*> faulty_runs(const std::vector<Run>& runs,
                                    const std::vector<Slowdown>& slowdowns,
                                    const std::optional<Breakage>& breakage, CompareMode mode) {
  const bool among_peers = mode == CompareMode::outliers;
  std::vector<int> judged = indices_of(runs);
  if (mode == CompareMode::trend) judged = answerable_among(runs, judged);
  if (mode == CompareMode::pair) judged = {1};
  std::vector<const Run*> faulty;
  for (const int at : judged) {
    const Run& run = runs[at];
    const bool has_failing_row = std::ranges::any_of(slowdowns, [&](const Slowdown& one) {
      return one.fails &&
             (among_peers ? one.record == at : runs[one.record].command == run.command);
    });
    const bool broke = breakage && run.is_check();
    if (!run.errors.empty() && !has_failing_row && !broke) faulty.push_back(&run);
  }
  return faulty;
}

}  // namespace

Words differences_in_brief(const std::vector<Difference>& suspects) {
  constexpr std::size_t most_named = 3;
  Lines names;
  for (std::size_t i = 0; i < std::min(suspects.size(), most_named); ++i)
    names.push_back(name_in_words(suspects[i]));
  if (names.empty()) return {};
  return say("compare-verdict.differ", {{"names", list_of(Joint::all, names)}});
}

Conclusions conclusions_of(const std::vector<Run>& runs, const JudgedRows& judged,
                           Compared& compared) {
  Conclusions result{.calm = calm_verdict(runs, judged, compared)};
  const bool is_pair = compared.mode == CompareMode::pair;
  const bool among_peers = compared.mode == CompareMode::outliers;
  const auto breakage = among_peers ? std::nullopt : latest_breakage(runs);
  ChangeLog log(runs);
  Words explanation;
  if (breakage) {
    const auto index_of = [&](const Run* run) { return static_cast<int>(run - runs.data()); };
    auto& changes = log.leading_to(index_of(breakage->after), index_of(breakage->before));
    const auto named = mark_explanations(changes, explanations(changes, *breakage));
    result.claims.push_back(claim_of(*breakage, named));
    explanation = differences_in_brief(named);
  }
  auto slowdowns = slowdowns_in(judged.rows, log);
  const auto dips = slowdowns_in(judged.dips, log);
  if (!dips.empty())
    result.remark = say("compare-verdict.dip", {{"file", runs[dips.front().record].file}});
  if (!slowdowns.empty()) result.remark = likely_cause(slowdowns.front());
  if (breakage) {
    result.remark = explanation;
    // The check has already found why those fail.
    std::erase_if(slowdowns,
                  [&](const Slowdown& one) { return one.fails && runs[one.record].is_check(); });
  }
  for (int later = 1; !among_peers && later < std::ssize(runs); ++later) {
    log.leading_to(later, later - 1);
  }
  compared.differences = log.differences();

  Claims errors;
  for (const Slowdown& one : slowdowns) {
    errors.push_back(error_for(one,
                               among_peers ? Code::slower_than_peers : Code::slower_than_before,
                               summary_of(one, compared.mode, runs[one.record].file)));
  }
  Claims warnings;
  for (const Slowdown& dip : dips) warnings.push_back(dip_in(dip, runs[dip.record].file));
  add_capped(result.claims, std::move(errors));
  add_capped(result.claims, std::move(warnings));
  std::vector<const Run*> faulty;
  // The headline of two checks has their errors, but reads as if one that was left out were over.
  if (!compared.of_checks || !is_pair)
    faulty = faulty_runs(runs, slowdowns, breakage, compared.mode);
  else if (const Run* unanswered = unanswered_check(runs, {0}, {1}))
    faulty = {unanswered};
  const bool fails_now = breakage || std::ranges::any_of(slowdowns, &Slowdown::fails);
  for (const int lapse : judged.lapses) {
    if (!fails_now && !runs[lapse].errors.empty()) add_once(faulty, &runs[lapse]);
  }
  add_own_errors(faulty, result);
  if (is_pair && is_out_of_order(runs[0], runs[1]) && !compared.of_checks)
    result.claims.push_back(out_of_order(runs[1]));
  add(result.claims, remarks_on(runs, judged, compared));
  return result;
}

}  // namespace gpuvet::compare
