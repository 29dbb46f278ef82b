#include "catalog/codes.h"

#include "catalog/entry_file.h"
#include "core/base/lists.h"

namespace gpuvet {
namespace {

std::vector<CodeEntry> read_entries() {
  std::vector<CodeEntry> entries;
  for (const Section& section : catalog_sections()) {
    if (section.kind != "code") continue;
    entries.push_back({.id = std::string(section.name),
                       .layer = enum_named<Layer>(section.value("layer")).value(),
                       .severity = enum_named<Severity>(section.value("severity")).value(),
                       .error_texts = section.all("error-text"),
                       .leaves_open = section.value("leaves-open") == "yes",
                       .if_not_run = enum_named<VerdictStatus>(section.value("if-not-run")),
                       .job = enum_named<JobVerdict>(section.value("job")),
                       .is_job_error = section.value("job-error") == "yes"});
  }
  return entries;
}

}  // namespace

const std::vector<CodeEntry>& code_entries() {
  static const std::vector<CodeEntry> entries = read_entries();
  return entries;
}

const CodeEntry& entry_of(Code code) { return code_entries().at(static_cast<std::size_t>(code)); }

const CodeEntry* entry_named(std::string_view id) {
  return find_by(code_entries(), &CodeEntry::id, id);
}

}  // namespace gpuvet
