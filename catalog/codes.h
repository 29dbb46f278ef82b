#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/text.h"
#include "core/record/record.h"
#include "generated/code_list.h"

namespace gpuvet {

// What the catalogue says of a code, beside its messages.
struct CodeEntry {
  std::string id;
  Layer layer = Layer::none;
  Severity severity = Severity::error;      // The usual one.
  text::Strings error_texts;                // That it can lie behind. "..." stands for any text.
  bool leaves_open = false;                 // With it, a verdict that is not `broken` is `unknown`.
  std::optional<VerdictStatus> if_not_run;  // The verdict where files were only read.
  std::optional<JobVerdict> job;            // What it makes of a watched job.
  bool is_job_error = false;                // Only a job's own error text shows it.
};

// In the order of `Code`.
const std::vector<CodeEntry>& code_entries();
const CodeEntry& entry_of(Code code);
// Null for an id of a later gpuvet.
const CodeEntry* entry_named(std::string_view id);

}  // namespace gpuvet
