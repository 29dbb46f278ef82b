#pragma once

#include <string_view>

#include "diagnosis/write_up/write_up.h"
#include "tests/support/record_of.h"

namespace gpuvet {

// As `check --static` does.
inline void judge_files(Record& record, std::optional<Device> expected = {}) {
  record.question = {.inquiry = Inquiry::check, .expected = expected, .ran = false};
  write_up(record);
}

// By those rules alone whose names start so, such as "speed/".
inline Record diagnosed(Facts facts, std::string_view rules_start = "") {
  std::vector<Rule> rules = all_rules();
  std::erase_if(rules, [&](const Rule& rule) { return !rule.name.starts_with(rules_start); });
  if (!facts.machine) facts.machine.emplace();
  Record record = record_of(std::move(facts));
  write_up(record, english(), rules);
  return record;
}

inline text::Strings ids_of(const Findings& findings) {
  text::Strings ids;
  for (const Finding& finding : findings) ids.push_back(finding.id);
  return ids;
}

}  // namespace gpuvet
