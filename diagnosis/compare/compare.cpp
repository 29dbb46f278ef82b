#include "diagnosis/compare/compare.h"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "core/base/lists.h"
#include "core/base/text.h"
#include "diagnosis/compare/conclusions.h"
#include "diagnosis/compare/controls.h"
#include "diagnosis/compare/glossary.h"
#include "diagnosis/compare/rows.h"

namespace gpuvet::compare {
namespace {

// Keeps the record of a very large comparison within what `report` reads.
constexpr std::size_t most_listed_rows = 5000;

CompareMode mode_for(const std::vector<Run>& runs) {
  if (runs.size() == 2) return CompareMode::pair;
  std::set<std::string_view> machines;
  std::set<std::string_view> processors;
  std::set<std::string_view> times;
  for (const Run& run : runs) {
    if (!run.machine.empty()) machines.insert(run.machine);
    processors.insert(run.cpu);
    times.insert(run.created);
  }
  // Ranks of one job on one machine run at the same time, and make no trend.
  const bool in_turn = 2 * times.size() > runs.size();
  const bool is_trend = machines.size() == 1 && processors.size() == 1 && in_turn;
  return is_trend ? CompareMode::trend : CompareMode::outliers;
}

int urgency_of(Change verdict) {
  if (verdict == Change::slower) return 0;
  if (verdict == Change::faster) return 1;
  return verdict == Change::inconclusive ? 2 : 3;
}

Change overall_verdict(const JudgedRows& judged, const Compared& compared, const Claims& claims) {
  const auto claimed = [&](Code code) { return find_by(claims, &Claim::code, code) != nullptr; };
  if (judged.count(Change::slower) > 0 || claimed(Code::check_now_fails)) return Change::slower;
  if (claimed(Code::machine_missing)) return Change::inconclusive;
  if (judged.count(Change::faster) > 0) return Change::faster;
  if (compared.of_checks) return Change::same;
  const bool has_doubt =
      judged.rows.empty() || judged.count(Change::inconclusive) > 0 ||
      find_by(compared.machines, &ComparedMachine::state, MachineState::inconclusive) != nullptr;
  return has_doubt ? Change::inconclusive : Change::same;
}

std::vector<ComparedRecord> records_of(const std::vector<Run>& runs, const JudgedRows& judged) {
  std::vector<ComparedRecord> records;
  records.reserve(runs.size());
  for (const Run& run : runs) {
    records.push_back({.file = run.file,
                       .created = run.created,
                       .machine = run.machine,
                       .level = judged.levels[records.size()],
                       .simulated = run.simulated});
  }
  for (const auto* rows : {&judged.rows, &judged.dips}) {
    for (const JudgedRow& one : *rows) {
      const Comparison& row = one.comparison;
      if (row.verdict == Change::slower) ++records[row.record].slower_rows;
    }
  }
  return records;
}

// A check times the CPU for a moment, so its rate mostly shows what else was running. Beside the
// verdicts of benches, the doubt that it leaves is no news.
void doubt_brief_timings(const std::vector<Run>& runs, JudgedRows& judged) {
  const auto is_brief = [&](const JudgedRow& one) {
    return runs[one.comparison.record].is_check() || runs[one.baseline].is_check();
  };
  const auto is_unsure = [&](const JudgedRow& one) {
    const Comparison& row = one.comparison;
    return is_brief(one) && row.device == Device::cpu && row.after && !row.ratio_change;
  };
  std::erase_if(judged.dips, is_unsure);
  for (JudgedRow& one : judged.rows) {
    if (!is_unsure(one)) continue;
    one.comparison.verdict = Change::inconclusive;
    one.comparison.moved = Moved::neither;
    one.reason = say("compared-row.no-rounds");
  }
  if (std::ranges::all_of(judged.rows, is_brief)) return;
  std::erase_if(judged.rows, [&](const JudgedRow& one) {
    return is_brief(one) && one.comparison.verdict == Change::inconclusive;
  });
}

// More rounds would not settle these, so the reason must not be the noise.
void blame_older_controls(const std::vector<Run>& runs, JudgedRows& judged) {
  for (JudgedRow& one : judged.rows) {
    const Comparison& row = one.comparison;
    if (row.verdict == Change::inconclusive && row.device == Device::cpu &&
        (runs[row.record].has_older_controls || runs[one.baseline].has_older_controls))
      one.reason = say("compared-row.other-controls");
  }
}

// Sorts the rows, the worst first.
Compared begin_comparison(const std::vector<Run>& runs, CompareMode mode, double threshold,
                          JudgedRows& judged) {
  const bool among_peers = mode == CompareMode::outliers;
  const bool of_checks = !among_peers && std::ranges::all_of(runs, &Run::is_check);
  blame_older_controls(runs, judged);
  if (!among_peers) doubt_brief_timings(runs, judged);
  for (auto* rows : {&judged.rows, &judged.dips}) {
    std::ranges::stable_sort(*rows, {}, [](const JudgedRow& row) {
      return std::pair(urgency_of(row.comparison.verdict), row.comparison.change);
    });
  }
  return {.mode = mode,
          .threshold = threshold,
          .records = records_of(runs, judged),
          .of_checks = of_checks};
}

void write_comparison(const Conclusions& conclusions, JudgedRows judged, Compared compared,
                      Record& record) {
  // Each is of other rows, and no run is there to confirm one, so all stand as they are.
  Causes causes;
  for (const Claim& claim : conclusions.claims) causes.push_back({claim, claim.stated_severity()});
  std::ranges::stable_sort(causes, {}, &Cause::severity);
  const Conclusion verdict = broken_by(causes).value_or(conclusions.calm);
  Glossary glossary;
  for (const Cause& cause : causes) record.findings.push_back(glossary.render(cause));
  record.verdict = {
      verdict.status,
      glossary.render(list_of(Joint::sentences, Lines{verdict.summary, conclusions.remark}))};
  compared.verdict = overall_verdict(judged, compared, conclusions.claims);
  judged.rows.resize(std::min(judged.rows.size(), most_listed_rows));
  judged.uncompared.resize(std::min(judged.uncompared.size(), most_listed_rows));
  for (JudgedRow& row : judged.rows) {
    row.comparison.title = glossary.render(title_of(row.key));
    row.comparison.reason = glossary.render(row.reason);
    record.comparisons.push_back(std::move(row.comparison));
  }
  for (const auto& [backend, title, reason] : judged.uncompared)
    compared.uncompared.push_back({backend, glossary.render(title), glossary.render(reason)});
  compared.translations = glossary.translations();
  record.language = display_lang() == Lang::en ? "" : name_of(display_lang());
  record.simulated = std::ranges::any_of(compared.records, &ComparedRecord::simulated);
  record.compared = std::move(compared);
}

void compare_pooled(std::vector<Run> runs, double threshold, const Words& unpaired,
                    Record& record) {
  choose_controls(runs, indices_of(runs));
  const CompareMode mode = mode_for(runs);
  if (mode == CompareMode::trend) std::ranges::stable_sort(runs, {}, &Run::created);
  JudgedRows judged =
      mode == CompareMode::outliers ? judge_peers(runs, threshold) : judge_series(runs, threshold);
  Compared compared = begin_comparison(runs, mode, threshold, judged);
  Conclusions conclusions = conclusions_of(runs, judged, compared);
  if (!unpaired.empty()) {
    conclusions.claims.push_back(
        {Code::machine_missing, unpaired, {}, say("machine-missing.fix-unpaired")});
    conclusions.calm.status = VerdictStatus::unknown;
    conclusions.remark = list_of(Joint::sentences, Lines{conclusions.remark, sentence(unpaired)});
  }
  write_comparison(conclusions, std::move(judged), std::move(compared), record);
}

}  // namespace

Result<double> parse_threshold(std::string_view typed) {
  std::string number = text::replace_all(text::trim(typed), ",", ".");
  const bool is_percent = number.ends_with('%');
  if (is_percent) number = std::string(text::trim(number.substr(0, number.size() - 1)));
  char* end = nullptr;
  const double value = std::strtod(number.c_str(), &end);
  // Nobody means half of the rate by 0.5, nor a twentieth of a percent by 0.05.
  constexpr double largest_share = 0.5;
  const double share = is_percent || value > largest_share ? value / 100 : value;
  if (!is_percent && value == largest_share) return Error{tr("compare-error.threshold-half")};
  if (*end == '\0' && share > 0 && share < 1) return share;
  return Error{tr("compare-error.threshold", {{"typed", typed}})};
}

void compare_runs(std::vector<Run> runs, double threshold, Record& record) {
  compare_pooled(std::move(runs), threshold, {}, record);
}

void compare_sides(std::vector<Run> runs, int first_after, double threshold, Record& record) {
  const std::vector<Pairing> machines = pair_machines(runs, first_after);
  if (runs.size() == 2 || std::ranges::none_of(machines, &Pairing::is_paired)) {
    const Words unpaired = runs.size() == 2 ? Words() : say("machine-missing.unpaired");
    compare_pooled(std::move(runs), threshold, unpaired, record);
    return;
  }
  for (const Pairing& machine : machines) {
    std::vector<int> both = machine.before;
    append(both, machine.after);
    choose_controls(runs, both);
  }
  JudgedRows judged = judge_fleet(runs, machines, threshold);
  Compared compared = begin_comparison(runs, CompareMode::fleet, threshold, judged);
  const Conclusions conclusions = conclusions_of_fleet(runs, machines, judged, compared);
  write_comparison(conclusions, std::move(judged), std::move(compared), record);
}

}  // namespace gpuvet::compare
