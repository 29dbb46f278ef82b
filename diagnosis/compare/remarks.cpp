#include "diagnosis/compare/remarks.h"

#include <algorithm>
#include <cmath>

#include "core/base/lists.h"
#include "core/base/statistics.h"
#include "diagnosis/compare/slowdown.h"

namespace gpuvet::compare {
namespace {

std::optional<Claim> doubt_in(const std::vector<JudgedRow>& rows, double threshold) {
  std::vector<std::pair<Words, std::size_t>> reasons;
  std::vector<double> reaches;
  for (const JudgedRow& judged : rows) {
    const Comparison& row = judged.comparison;
    if (row.verdict != Change::inconclusive) continue;
    auto* known = find_by(reasons, &decltype(reasons)::value_type::first, judged.reason);
    ++(known != nullptr ? *known : reasons.emplace_back(judged.reason, 0)).second;
    const auto reach = [](const std::optional<ChangeRange>& range) {
      return range ? 1 - std::sqrt((1 + range->low) / (1 + range->high)) : 1;
    };
    // The ratio does not show a fall of the whole device.
    const double by_ratio = -row.change > reach(row.ratio_range) ? 1 : reach(row.ratio_range);
    reaches.push_back(std::min(reach(row.range), by_ratio));
  }
  if (reaches.empty()) return std::nullopt;
  Lines lines;
  for (const auto& [reason, count] : reasons)
    lines.push_back(say("comparison-inconclusive.reason", {{"count", count}, {"reason", reason}}));
  lines.push_back(say("comparison-inconclusive.reach",
                      {{"loss", loss_of(-std::max(threshold, median(reaches)))}}));
  return Claim{
      .code = Code::comparison_inconclusive,
      .summary = say("comparison-inconclusive.summary",
                     {{"count", reaches.size()}, {"percent", with_digits(threshold * 100)}}),
      .evidence = lines,
      .remedy = Remedy(say("comparison-inconclusive.fix"))
                    .or_else(say("comparison-inconclusive.fix-several"))};
}

std::optional<Claim> distrust_in(const std::vector<Run>& runs) {
  text::Strings files;
  for (const Run& run : runs) {
    if (run.cpu_too_busy) files.push_back(run.file);
  }
  if (files.empty()) return std::nullopt;
  return Claim{
      Code::record_not_trusted,
      say("record-not-trusted.summary", {{"files", first_names(files)}, {"count", files.size()}}),
      {},
      say("record-not-trusted.fix")};
}

}  // namespace

Claims remarks_on(const std::vector<Run>& runs, const JudgedRows& judged,
                  const Compared& compared) {
  Claims claims;
  // A check times too little to tell small changes, and nobody asks that of it.
  if (compared.of_checks) return claims;
  add(claims, distrust_in(runs));
  if (judged.rows.empty() && claims.empty()) {
    claims.push_back(
        {Code::nothing_compared, say("nothing-compared.summary"), {}, say("nothing-compared.fix")});
  }
  add(claims, doubt_in(judged.rows, compared.threshold));
  return claims;
}

void add_own_errors(const std::vector<const Run*>& faulty, Conclusions& result) {
  if (faulty.empty()) return;
  constexpr std::size_t most_quoted = 5;
  text::Strings files;
  Lines lines;
  for (const Run* run : faulty) {
    files.push_back(run->file);
    if (lines.size() == most_quoted) continue;
    const RunError& error = run->errors.front();
    lines.push_back(say("record-has-error.error",
                        {{"file", run->file}, {"summary", error.summary}, {"id", error.id}}));
  }
  const Words summary =
      say("record-has-error.summary", {{"files", first_names(files)}, {"count", files.size()}});
  result.claims.push_back({Code::record_has_error, summary, lines,
                           say("record-has-error.fix", {{"file", faulty.front()->quoted_file()}})});
  result.calm.status = VerdictStatus::unknown;
  result.remark = list_of(Joint::sentences, Lines{result.remark, sentence(summary)});
}

bool is_out_of_order(const Run& before, const Run& after) {
  return !after.created.empty() && after.created < before.created;
}

Claim out_of_order(const Run& after) {
  return {Code::records_out_of_order,
          say("records-out-of-order.summary", {{"file", after.file}}),
          {},
          say("records-out-of-order.fix")};
}

Words first_names(const text::Strings& names) {
  constexpr std::size_t most_names = 6;
  if (names.size() <= most_names) return list_of(Joint::all, names);
  Lines named(names.begin(), names.begin() + most_names - 1);
  named.push_back(say("fleet.more", {{"count", names.size() - named.size()}}));
  return list_of(Joint::all, named);
}

}  // namespace gpuvet::compare
