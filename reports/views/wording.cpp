#include "reports/views/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "catalog/language.h"
#include "catalog/reasons.h"

namespace gpuvet::reports {

std::string status_id(const Record& record) {
  if (record.watch) return name_of(record.watch->verdict);
  const bool check_broke =
      !record.findings.empty() && record.findings.front().id == "check-now-fails";
  if (record.compared && !record.compared->of_checks && !check_broke)
    return name_of(record.compared->verdict);
  const bool silent = record.command == "explain" || record.command == "plan" ||
                      (record.command == "deps" && record.verdict.status != VerdictStatus::broken);
  return silent ? "" : name_of(record.verdict.status);
}

std::string status_word(const Record& record) {
  const std::string id = status_id(record);
  return id.empty() ? "" : tr("report-status." + id);
}

std::string status_lead(const Record& record) {
  const std::string word = status_word(record);
  if (word.empty()) return "";
  return tr("list.sentences",
            {{"before", say("sentence.whole", {{"clause", word}})}, {"after", ""}});
}

std::string mark(Outcome outcome) { return tr("report-mark." + name_of(outcome)); }

std::string provenance(const Library& library) {
  text::Strings parts;
  if (library.path && !library.found_by.empty()) parts.push_back(library.found_by);
  if (!library.package.empty())
    parts.push_back(tr("report.from-package", {{"package", library.package}}));
  if (library.version) parts.push_back(tr("report.version", {{"version", *library.version}}));
  return listed(parts);
}

std::string path_or_status(const Library& library) {
  return library.path.value_or(library.unchecked ? library.found_by : tr("report.not-found"));
}

std::string not_used(const OtherCopy& copy) {
  const std::string line = tr("report.not-used", {{"file", copy.path}});
  return copy.reason.empty() ? line
                             : tr("report.with-note", {{"text", line}, {"note", copy.reason}});
}

std::string backend_of(const Measurement& measured) {
  return tr_bench_name(measured.implementation.empty() ? measured.backend
                                                       : measured.implementation);
}

std::string listed(const text::Strings& parts) {
  return display_language().render(list_of(Joint::comma, parts));
}

std::string listed(text::Strings parts, std::string_view separator) {
  std::erase(parts, "");
  return text::join(parts, separator);
}

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string figure(double value) {
  if (!std::isfinite(value) || value == 0) return fmt::format("{:.0f}", value);
  const int magnitude = static_cast<int>(std::floor(std::log10(std::abs(value))));
  std::string digits = fmt::format("{:.{}f}", std::abs(value), std::clamp(2 - magnitude, 0, 9));
  for (auto at = std::min(digits.find('.'), digits.size()); at > 3; at -= 3) {
    digits.insert(at - 3, ",");
  }
  return value < 0 ? "-" + digits : digits;
}

}  // namespace gpuvet::reports
