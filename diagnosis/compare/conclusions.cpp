#include "diagnosis/compare/conclusions.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/base/lists.h"
#include "core/base/statistics.h"
#include "core/base/text.h"
#include "core/record/change_words.h"
#include "diagnosis/compare/suspects.h"
#include "diagnosis/rules/verdict.h"

namespace gpuvet::compare {
namespace {

constexpr std::size_t most_findings = 10;  // Of one id.
constexpr std::size_t most_named = 3;      // Rows or suspects in one finding.
constexpr std::size_t most_differences = 2000;

// The slower rows of one record that share a likeliest cause.
struct Slowdown {
  int record = 0;
  bool fails = false;
  std::vector<const Comparison*> rows;
  std::vector<Difference> suspects;
};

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
  for (const auto& [row, baseline] : rows) {
    if (row.verdict != Change::slower) continue;
    auto& changes = log.leading_to(row.record, baseline);
    const auto ranked = suspects(changes, row);
    const std::size_t likeliest = ranked.empty() ? changes.size() : ranked.front();
    const auto [place, is_new] =
        places.try_emplace({row.record, !row.after, likeliest}, slowdowns.size());
    if (is_new) {
      Slowdown& slowdown = slowdowns.emplace_back(Slowdown{row.record, !row.after});
      if (!ranked.empty()) changes[likeliest].difference.suspected = true;
      for (std::size_t i = 0; i < std::min(ranked.size(), most_named); ++i) {
        slowdown.suspects.push_back(changes[ranked[i]].difference);
      }
    }
    slowdowns[place->second].rows.push_back(&row);
  }
  return slowdowns;
}

std::string loss_in_words(double change) { return signed_percent(change).substr(1); }

// "openblas is 15% slower", "12 rows of cublas and cudnn are 10% to 31% slower".
std::string slowdown_in_words(const Slowdown& slowdown) {
  text::Strings backends;
  for (const Comparison* row : slowdown.rows) add_once(backends, row->backend);
  const bool one = slowdown.rows.size() == 1;
  std::string subject = text::join_with_and(backends);
  subject = one ? fmt::format("{} ({})", subject, slowdown.rows.front()->title)
                : fmt::format("{} rows of {}", slowdown.rows.size(), subject);
  if (slowdown.fails) return subject + (one ? " fails" : " fail");
  const std::string most = loss_in_words(slowdown.rows.front()->change);
  const std::string least = loss_in_words(slowdown.rows.back()->change);
  return fmt::format("{} {} {} slower", subject, one ? "is" : "are",
                     least == most ? most : least + " to " + most);
}

std::string what_moved(const Slowdown& slowdown) {
  const auto holds_for_most = [&](auto matches) {
    return 2 * std::ranges::count_if(slowdown.rows, matches) > std::ssize(slowdown.rows);
  };
  if (holds_for_most([](auto* row) { return !row->ratio_change; }))
    return "the rate; no control kernel was timed beside it";
  if (holds_for_most([](auto* row) { return row->moved == Moved::rate; }))
    return "the rate, and the control kernel's with it: the whole device is slower";
  if (holds_for_most([](auto* row) { return row->moved == Moved::ratio; }))
    return "the ratio to the control kernel; a faster machine hid it in the rate";
  return "the rate and its ratio to the control kernel: it is not just a slower machine";
}

std::vector<std::string> evidence_for(const Slowdown& slowdown) {
  const Comparison& worst = *slowdown.rows.front();
  std::vector<std::string> lines;
  lines.push_back(slowdown.fails ? "found: " + worst.reason : "moved: " + what_moved(slowdown));
  for (const Difference& suspect : slowdown.suspects) {
    const bool first = &suspect == slowdown.suspects.data();
    lines.push_back(fmt::format("{}: {}: {}{}", first ? "likely cause" : "or", suspect.name,
                                change_in_words(suspect), first ? " (inferred)" : ""));
  }
  if (slowdown.suspects.empty()) lines.emplace_back("likely cause: nothing that the records hold");
  if (worst.simulated)
    lines.emplace_back("The GPU is simulated; these are no performance figures.");
  return lines;
}

Finding finding_for(const Slowdown& slowdown, CompareMode mode, const std::string& file) {
  Finding finding{.id = "slower-than-before",
                  .summary = slowdown_in_words(slowdown),
                  .evidence = evidence_for(slowdown),
                  .fix = slowdown.suspects.empty()
                             ? "measure again while nothing else runs, and look at cooling and "
                               "power settings if it stays"
                             : "undo that change alone and measure again, to confirm it"};
  if (mode == CompareMode::outliers) {
    finding.id = "slower-than-peers";
    finding.summary = fmt::format("in {}, {} {}", file, finding.summary,
                                  slowdown.fails ? "unlike in the others" : "than in the others");
  } else if (mode == CompareMode::trend) {
    finding.summary = fmt::format("since {}, {}", file, finding.summary);
  } else if (slowdown.fails) {
    finding.summary += " now";
  }
  if (slowdown.fails) {
    finding.id = "row-now-fails";
    finding.fix = "run `gpuvet check` there, which looks for the cause";
  }
  return finding;
}

void add_capped(Findings& findings, Findings more) {
  if (more.size() > most_findings) {
    const std::size_t rest = more.size() - most_findings;
    more.resize(most_findings);
    more.back().evidence.push_back(
        fmt::format("{} like this left out; the list of records marks them all.", rest));
  }
  append(findings, std::move(more));
}

Finding dip_finding(const Slowdown& dip, const std::string& file) {
  return {.id = "slow-record",
          .severity = Severity::warning,
          .summary = fmt::format("in {} alone, {}", file, slowdown_in_words(dip)),
          .evidence = evidence_for(dip),
          .fix = "none, if it does not return: the next record is as fast as before"};
}

std::optional<Finding> doubt_finding(const std::vector<JudgedRow>& rows, double threshold) {
  std::map<std::string, std::size_t> reasons;
  std::vector<double> reaches;
  for (const auto& [row, baseline] : rows) {
    if (row.verdict != Change::inconclusive) continue;
    ++reasons[row.reason];
    const auto reach = [](const std::optional<ChangeRange>& range) {
      return range ? 1 - std::sqrt((1 + range->low) / (1 + range->high)) : 1;
    };
    reaches.push_back(std::min(reach(row.range), reach(row.ratio_range)));
  }
  if (reaches.empty()) return std::nullopt;
  Finding finding{.id = "comparison-inconclusive",
                  .severity = Severity::note,
                  .summary = fmt::format("the data cannot tell whether {} changed by {:g}%",
                                         text::counted(reaches.size(), "row"), threshold * 100),
                  .fix =
                      "measure again while nothing else runs; or take several records before "
                      "and after,\nand compare them all at once"};
  for (const auto& [reason, count] : reasons) {
    finding.evidence.push_back(fmt::format("{}: {}", text::counted(count, "row"), reason));
  }
  finding.evidence.push_back(fmt::format("A slowdown would show from about {}.",
                                         loss_in_words(-std::max(threshold, median(reaches)))));
  return finding;
}

void add_remarks(const std::vector<Run>& runs, const JudgedRows& judged, Record& record) {
  if (judged.rows.empty()) {
    record.findings.push_back({.id = "nothing-compared",
                               .severity = Severity::warning,
                               .summary = "the records have no verified row in common",
                               .fix = "run `gpuvet bench` with the same options each time"});
  }
  if (runs.size() == 2 && !runs[1].created.empty() && runs[1].created < runs[0].created) {
    record.findings.push_back(
        {.id = "records-out-of-order",
         .severity = Severity::note,
         .summary =
             fmt::format("{} is taken as \"after\", but it is the older record", runs[1].file),
         .fix = "name the earlier record first, unless this is meant"});
  }
  if (auto doubt = doubt_finding(judged.rows, record.compared->threshold))
    record.findings.push_back(std::move(*doubt));
}

std::string calm_summary(const JudgedRows& judged, const Compared& compared) {
  if (judged.rows.empty()) return "No row could be compared.";
  text::Strings parts;
  const auto add = [&](Change verdict, const std::string& words) {
    if (const std::size_t rows = judged.count(verdict); rows > 0)
      parts.push_back(text::counted(rows, "row") + (rows == 1 ? " is " : " are ") + words);
  };
  add(Change::faster, "faster");
  add(Change::same, fmt::format("the same within {:g}%", compared.threshold * 100));
  add(Change::inconclusive, "inconclusive");
  return fmt::format("No {} is shown to be slower: {}.",
                     compared.mode == CompareMode::outliers ? "record" : "row",
                     text::join_with_and(parts));
}

// `first` is the slowdown of the first error.
Verdict regression_verdict(const Record& record, const Slowdown& first) {
  Verdict verdict = broken_verdict(record.findings).value_or(Verdict{});
  if (verdict.summary.starts_with("in ") || verdict.summary.starts_with("since ")) {
    verdict.summary[0] = static_cast<char>(verdict.summary[0] - 'a' + 'A');
  }
  if (first.suspects.empty()) return verdict;
  const Difference& cause = first.suspects.front();
  verdict.summary += fmt::format(
      " The likely cause is {}{}.",
      cause.kind == DifferenceKind::library ? "another library: " : "a change of ", cause.name);
  return verdict;
}

}  // namespace

void draw_conclusions(const std::vector<Run>& runs, const JudgedRows& judged, Record& record) {
  Compared& compared = *record.compared;
  const bool is_series = compared.mode != CompareMode::outliers;
  ChangeLog log(runs);
  const auto slowdowns = slowdowns_in(judged.rows, log);
  const auto dips = slowdowns_in(judged.dips, log);
  for (int later = 1; is_series && later < std::ssize(runs); ++later) {
    log.leading_to(later, later - 1);
  }
  compared.differences = log.differences();

  Findings errors;
  for (const Slowdown& one : slowdowns) {
    errors.push_back(finding_for(one, compared.mode, runs[one.record].file));
  }
  add_capped(record.findings, std::move(errors));
  Findings warnings;
  for (const Slowdown& dip : dips) warnings.push_back(dip_finding(dip, runs[dip.record].file));
  add_capped(record.findings, std::move(warnings));
  add_remarks(runs, judged, record);

  if (!slowdowns.empty()) {
    record.verdict = regression_verdict(record, slowdowns.front());
    return;
  }
  // Without a regression, the latest record's status stands, but its errors are not this one's.
  const bool stands = !judged.rows.empty() && runs.back().status != VerdictStatus::broken;
  record.verdict = {stands ? runs.back().status : VerdictStatus::unknown,
                    calm_summary(judged, compared)};
  if (!dips.empty())
    record.verdict.summary +=
        fmt::format(" There was a dip in {}.", runs[dips.front().record].file);
}

}  // namespace gpuvet::compare
